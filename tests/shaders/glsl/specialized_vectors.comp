// Vectors of specialization constants give lengths and texel offsets.
//~ skip wgpu: it cannot specialize an offset
//~ run: compute
//~ texture 0: r32f 4x1 f32 [10, 20, 30, 40]
//~ case: by default
//~ expect 1: i32 [6, 2, 20, 30, 8]
//~ case: specialized
//~ specialize 0: i32 [2]
//~ specialize 7: i32 [5]
//~ expect 1: i32 [8, 4, 30, 40, 5]
#version 450
layout(constant_id = 0) const int SHIFT = 1;
layout(constant_id = 7) gl_MaxImageUnits;
layout(binding = 0) uniform sampler2D ramp;
layout(binding = 1) buffer Results { int results[]; };
const ivec2 TILE = (ivec2(SHIFT, 0) + ivec2(2, 1)).yx * 2;
shared int padded[TILE.y];
shared int narrow[(TILE - 4)[1]];

void main() {
    const ivec2 FURTHER = ivec2(SHIFT + 1, 0);
    results[0] = int(padded.length());
    results[1] = int(narrow.length());
    results[2] = int(textureLodOffset(ramp, vec2(0.125, 0.5), 0.0, ivec2(SHIFT, 0)).r);
    results[3] = int(texelFetchOffset(ramp, ivec2(0), 0, FURTHER).r);
    results[4] = gl_MaxImageUnits;
}
