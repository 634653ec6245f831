//~ skip opengl: it has no indices that differ between invocations
//~ run: compute
//~ texture 0[0]: r32f 1x1 f32 [1]
//~ texture 0[1]: r32f 1x1 f32 [2]
//~ texture 0[2]: r32f 1x1 f32 [3]
//~ texture 0[3]: r32f 1x1 f32 [4]
//~ texture 4[0]: r32f 1x1 f32 [10]
//~ texture 4[1]: r32f 1x1 f32 [20]
//~ expect 1: f32 [12, 24]
//~ contains: OpDecorate $x NonUniform & $x = OpLoad
#version 450
layout(local_size_x = 2) in;
layout(binding = 0) uniform sampler2D grid[2][2];
layout(binding = 1) buffer Results { float results[]; };
layout(binding = 4) uniform sampler2D row[2];

float pick(sampler2D among[2], uint i) { return textureLod(among[i], vec2(0.5), 0).r; }

// Nothing says `nonuniformEXT`.
void main() {
    uint i = gl_LocalInvocationIndex;
    results[i] = textureLod(grid[i][1], vec2(0.5), 0).r + pick(row, i);
}
