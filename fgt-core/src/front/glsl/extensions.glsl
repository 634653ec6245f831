// The extensions that fgt has in terms of others. `#extension` includes the section under its name.

//: GL_NV_ray_tracing
#define accelerationStructureNV accelerationStructureEXT
#define rayPayloadNV rayPayloadEXT
#define rayPayloadInNV rayPayloadInEXT
#define hitAttributeNV hitAttributeEXT
#define callableDataNV callableDataEXT
#define callableDataInNV callableDataInEXT
#define shaderRecordNV shaderRecordEXT
#define executeCallableNV executeCallableEXT
#define reportIntersectionNV reportIntersectionEXT
#define ignoreIntersectionNV ignoreIntersectionEXT
#define terminateRayNV terminateRayEXT
#define gl_LaunchIDNV gl_LaunchIDEXT
#define gl_LaunchSizeNV gl_LaunchSizeEXT
#define gl_InstanceCustomIndexNV gl_InstanceCustomIndexEXT
#define gl_WorldRayOriginNV gl_WorldRayOriginEXT
#define gl_WorldRayDirectionNV gl_WorldRayDirectionEXT
#define gl_ObjectRayOriginNV gl_ObjectRayOriginEXT
#define gl_ObjectRayDirectionNV gl_ObjectRayDirectionEXT
#define gl_RayTminNV gl_RayTminEXT
#define gl_RayTmaxNV gl_RayTmaxEXT
#define gl_HitTNV gl_HitTEXT
#define gl_HitKindNV gl_HitKindEXT
#define gl_ObjectToWorldNV gl_ObjectToWorldEXT
#define gl_WorldToObjectNV gl_WorldToObjectEXT
#define gl_IncomingRayFlagsNV gl_IncomingRayFlagsEXT
#define gl_RayFlagsNoneNV gl_RayFlagsNoneEXT
#define gl_RayFlagsOpaqueNV gl_RayFlagsOpaqueEXT
#define gl_RayFlagsNoOpaqueNV gl_RayFlagsNoOpaqueEXT
#define gl_RayFlagsTerminateOnFirstHitNV gl_RayFlagsTerminateOnFirstHitEXT
#define gl_RayFlagsSkipClosestHitShaderNV gl_RayFlagsSkipClosestHitShaderEXT
#define gl_RayFlagsCullBackFacingTrianglesNV gl_RayFlagsCullBackFacingTrianglesEXT
#define gl_RayFlagsCullFrontFacingTrianglesNV gl_RayFlagsCullFrontFacingTrianglesEXT
#define gl_RayFlagsCullOpaqueNV gl_RayFlagsCullOpaqueEXT
#define gl_RayFlagsCullNoOpaqueNV gl_RayFlagsCullNoOpaqueEXT
#define traceNV traceRayEXT

//: GL_NV_fragment_shader_barycentric
#define pervertexNV pervertexEXT
#define gl_BaryCoordNV gl_BaryCoordEXT
#define gl_BaryCoordNoPerspNV gl_BaryCoordNoPerspEXT

//: GL_KHR_compute_shader_derivatives GL_NV_compute_shader_derivatives
#define derivative_group_quadsKHR derivative_group_quads
#define derivative_group_quadsNV derivative_group_quads
#define derivative_group_linearKHR derivative_group_linear
#define derivative_group_linearNV derivative_group_linear

//: GL_EXT_expect_assume
#define expectEXT(value, expected) (value)
#define assumeEXT(condition) bool(condition)

//: GL_EXT_nontemporal_keyword
#define nontemporal

//: GL_ARB_shader_group_vote
#define anyInvocationARB anyInvocation
#define allInvocationsARB allInvocations
#define allInvocationsEqualARB allInvocationsEqual

//: GL_ARB_shader_ballot
#define ballotARB(value) packUint2x32(subgroupBallot(value).xy)
#define readInvocationARB subgroupShuffle
#define readFirstInvocationARB subgroupBroadcastFirst
#define gl_SubGroupSizeARB gl_SubgroupSize
#define gl_SubGroupInvocationARB gl_SubgroupInvocationID
#define gl_SubGroupEqMaskARB packUint2x32(gl_SubgroupEqMask.xy)
#define gl_SubGroupGeMaskARB packUint2x32(gl_SubgroupGeMask.xy)
#define gl_SubGroupGtMaskARB packUint2x32(gl_SubgroupGtMask.xy)
#define gl_SubGroupLeMaskARB packUint2x32(gl_SubgroupLeMask.xy)
#define gl_SubGroupLtMaskARB packUint2x32(gl_SubgroupLtMask.xy)

//: GL_AMD_shader_trinary_minmax
#define min3(a, b, c) min(min(a, b), c)
#define max3(a, b, c) max(max(a, b), c)
#define FGT_MID(T) T mid3(T _a, T _b, T _c) { return max(min(_a, _b), min(max(_a, _b), _c)); }
#define FGT_MIDS(T, V) FGT_MID(T) FGT_MID(V##2) FGT_MID(V##3) FGT_MID(V##4)
FGT_MIDS(float, vec) FGT_MIDS(int, ivec) FGT_MIDS(uint, uvec)
FGT_MIDS(float16_t, f16vec) FGT_MIDS(int16_t, i16vec) FGT_MIDS(uint16_t, u16vec)

//: GL_AMD_gcn_shader
#define timeAMD clockARB
float cubeFaceIndexAMD(vec3 _p) {
    vec3 _size = abs(_p);
    int _axis = _size.z >= max(_size.x, _size.y) ? 2 : _size.y >= _size.x ? 1 : 0;
    return 2 * _axis + int(_p[_axis] < 0.0);
}
vec2 cubeFaceCoordAMD(vec3 _p) {
    int _face = int(cubeFaceIndexAMD(_p));
    vec2 _across[] = { -_p.zy, vec2(_p.z, -_p.y), _p.xz, vec2(_p.x, -_p.z), vec2(_p.x, -_p.y), -_p.xy };
    return 0.5 * _across[_face] / abs(_p[_face / 2]) + 0.5;
}

//: GL_AMD_shader_ballot
#define mbcntAMD(mask) subgroupBallotExclusiveBitCount(uvec4(unpackUint2x32(mask), 0, 0))
#define swizzleInvocationsAMD(data, offset) \
    fgt_active(data, (gl_SubgroupInvocationID & ~3u) + uvec4(offset)[gl_SubgroupInvocationID & 3u])
#define swizzleInvocationsMaskedAMD(data, mask) fgt_active(data, fgt_masked(mask))
#define writeInvocationAMD(value, written, id) mix(value, written, gl_SubgroupInvocationID == id)
uint fgt_masked(uvec3 _mask) {
    return (gl_SubgroupInvocationID & (_mask.x | ~31u) | _mask.y) ^ _mask.z;
}
#define FGT_ACTIVE(T) T fgt_active(T _data, uint _id) { \
    return mix(T(0), subgroupShuffle(_data, _id), subgroupBallotBitExtract(subgroupBallot(true), _id)); }
#define FGT_ACTIVES(T, V) FGT_ACTIVE(T) FGT_ACTIVE(V##2) FGT_ACTIVE(V##3) FGT_ACTIVE(V##4)
FGT_ACTIVES(float, vec) FGT_ACTIVES(int, ivec) FGT_ACTIVES(uint, uvec)
#define minInvocationsAMD subgroupMin
#define minInvocationsNonUniformAMD subgroupMin
#define minInvocationsInclusiveScanAMD subgroupInclusiveMin
#define minInvocationsInclusiveScanNonUniformAMD subgroupInclusiveMin
#define minInvocationsExclusiveScanAMD subgroupExclusiveMin
#define minInvocationsExclusiveScanNonUniformAMD subgroupExclusiveMin
#define maxInvocationsAMD subgroupMax
#define maxInvocationsNonUniformAMD subgroupMax
#define maxInvocationsInclusiveScanAMD subgroupInclusiveMax
#define maxInvocationsInclusiveScanNonUniformAMD subgroupInclusiveMax
#define maxInvocationsExclusiveScanAMD subgroupExclusiveMax
#define maxInvocationsExclusiveScanNonUniformAMD subgroupExclusiveMax
#define addInvocationsAMD subgroupAdd
#define addInvocationsNonUniformAMD subgroupAdd
#define addInvocationsInclusiveScanAMD subgroupInclusiveAdd
#define addInvocationsInclusiveScanNonUniformAMD subgroupInclusiveAdd
#define addInvocationsExclusiveScanAMD subgroupExclusiveAdd
#define addInvocationsExclusiveScanNonUniformAMD subgroupExclusiveAdd
