// Offsets that are not constants.
//~ run: compute
//~ skip opengl: it has no separate samplers
//~ input 0: i32 [1, -1, 0]
//~ separate_texture 2: r32f 4x2 levels=2 f32 [1, 2, 3, 4, 5, 6, 7, 8, 20, 30]
//~ sampler 3:
//~ expect 1: f32 [4, 20, 30, 4, 8, 3, 7]
#include "lib/results.hlsli"

Texture2D<float> image : register(t2);
SamplerState nearest : register(s3);

[numthreads(1, 1, 1)]
void main() {
    int one = given[0], back = given[1], zero = given[2];
    put(image.SampleLevel(nearest, float2(0.625, 0.75), 0, int2(one, back)));
    put(image.SampleLevel(nearest, float2(0.8, 0.5), 1, int2(back, zero)));
    put(image.SampleLevel(nearest, float2(0.1, 0.5), one, int2(one, zero)));
    put_all(image.GatherRed(nearest, float2(0.75, 0.5), int2(one, zero), int2(one, one), zero.xx, int2(zero, one)));
}
