// Each word holds its own offset. The offsets are those of DXC's manual.
//~ run: compute
//~ uniform 0: f32 [0..64]
//~ input 1: f32 [0..64]
//~ uniform 3: f32 [0..12]
//~ skip opengl: only Vulkan has relaxed and scalar layouts
//~ skip wgpu: only Vulkan has relaxed and scalar layouts

//~ case: relaxed
//~ spirv-val: --relax-block-layout
//~ expect 2: f32 [4, 16, 32, 80, 112, 160, 4, 16, 32, 64, 96, 112, 36, 16]
//~ case: directx
//~ option hlsl_layout: directx
//~ spirv-val: --scalar-block-layout
//~ expect 2: f32 [4, 16, 32, 80, 112, 160, 4, 16, 28, 52, 76, 88, 36, 16]
//~ case: opengl
//~ option hlsl_layout: opengl
//~ expect 2: f32 [16, 32, 48, 96, 128, 176, 16, 32, 48, 80, 112, 128, 36, 16]
//~ case: scalar
//~ option hlsl_layout: scalar
//~ spirv-val: --scalar-block-layout
//~ expect 2: f32 [4, 16, 28, 52, 76, 88, 4, 16, 28, 52, 76, 88, 36, 16]

struct Inner { float3 f; };
struct Mixed {
    float a;
    float3 b;
    Inner c;
    float2x3 d;
    row_major float2x3 e;
    float f[3];
    float2 g[2];
};
ConstantBuffer<Mixed> constants : register(b0);
StructuredBuffer<Mixed> stored : register(t1);
RWStructuredBuffer<float> offsets : register(u2);
cbuffer Placed : register(b3) {
    float late : packoffset(c2.y);
    float2 early : packoffset(c1);
};

void report(uint first, Mixed m) {
    float words[] = { m.b.x, m.c.f.x, m.d._11, m.e._11, m.f[0], m.g[0].x };
    for (uint i = 0; i < 6; i++) offsets[first + i] = 4 * words[i];
}

[numthreads(1, 1, 1)]
void main() {
    report(0, constants);
    report(6, stored[0]);
    offsets[12] = 4 * late;
    offsets[13] = 4 * early.x;
}
