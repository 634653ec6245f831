//~ skip opengl: it has none of these
//~ option target: vulkan1.3
//~ run: compute
//~ input 0: i32 [-1, 2, 3, 0x01FF0302]
//~ expect 1: i32 [14, 7, 65039, 15, 2147483647, 2, -1, 3, 75]
//~ contains: OpMemoryModel Logical Vulkan
//~ contains: MakePointerAvailable|NonPrivatePointer
//~ lacks: Coherent
#version 460
#pragma use_vulkan_memory_model
#extension GL_EXT_integer_dot_product : require
#extension GL_AMD_shader_trinary_minmax : require
#extension GL_AMD_gcn_shader : require
layout(binding = 0) buffer Given { ivec3 v; int bytes; };
layout(binding = 1) coherent buffer Results { int results[]; };

void main() {
    results[0] = dotEXT(v, v);
    results[1] = dotEXT(uvec3(1, 1, 2), v);
    results[2] = int(dotPacked4x8EXT(uint(bytes), uint(bytes)));
    results[3] = dotPacked4x8EXT(bytes, bytes);
    results[4] = dotAccSatEXT(v, v, 0x7FFFFFF8);
    results[5] = mid3(v.z, v.x, v.y);
    results[6] = min3(v.z, v.x, v.y);
    results[7] = int(cubeFaceIndexAMD(vec3(v.x, -v.z, v.y)));
    results[8] = int(100 * cubeFaceCoordAMD(vec3(-v.x, 0, v.y)).x);
}
