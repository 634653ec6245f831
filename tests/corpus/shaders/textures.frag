#version 460
// Sampling, fetching and derivatives.
layout(binding = 0) uniform sampler2D flat_image;
layout(binding = 1) uniform sampler2DArrayShadow shadows;
layout(binding = 2) uniform samplerCubeArray cubes;
layout(binding = 3) uniform usampler3D volume;
layout(binding = 4) uniform sampler2DShadow shadow;
layout(binding = 5) uniform texture2D images[3];
layout(binding = 6) uniform sampler nearest;
layout(binding = 7) uniform samplerCubeArrayShadow cube_shadows;
layout(binding = 8) uniform sampler1DShadow line_shadow;
layout(binding = 9, r32i) uniform iimage2D counts;
layout(location = 0) in Data { vec4 p; flat int k; noperspective vec2 uv; mat2 turn; } data;
layout(location = 0) out vec4 results[7];
layout(location = 7) out uvec4 texel;
vec4 through(texture2D image, sampler how, vec2 at) { return texture(sampler2D(image, how), at); }
void main() {
    vec4 p = data.p; vec2 uv = data.turn * data.uv;
    results[0] = texture(flat_image, uv, 1.5) + textureProj(flat_image, p + 2) * 2 + textureProj(flat_image, p.xyz + 2) * 4;
    results[1] = textureLodOffset(flat_image, uv, 1, ivec2(1, -2)) + textureGrad(flat_image, uv, p.xy, p.zw * 0.1) * 2 + texelFetchOffset(flat_image, ivec2(1), 1, ivec2(1, 0));
    results[2] = vec4(texture(shadows, p), textureProj(shadow, vec4(p.xyz, 2)), texture(cube_shadows, p, uv.x), texture(line_shadow, p.xyz));
    results[3] = textureGather(flat_image, uv, 2) + textureGather(shadow, uv, p.z) * 2 + textureGatherOffset(flat_image, uv, ivec2(data.k, 1)) * 4
        + textureGatherOffsets(flat_image, uv, ivec2[](ivec2(0), ivec2(1, 2), ivec2(-1, 0), ivec2(3)), 1) * 8;
    results[4] = texture(cubes, p - 0.3) + through(images[data.k % 3], nearest, uv) + vec4(textureSize(cubes, 1), textureQueryLevels(volume));
    results[5] = vec4(dFdx(uv.x), dFdyFine(p.y), fwidth(p.z), textureQueryLod(flat_image, uv * 9).y);
    results[6] = gl_FragCoord + float(gl_FrontFacing) + imageAtomicAdd(counts, ivec2(gl_FragCoord), data.k);
    texel = texelFetch(volume, ivec3(gl_FragCoord.xy, data.k), 0);
    gl_FragDepth = p.x * 0.5;
    if (p.w > 0.9) discard;
}
