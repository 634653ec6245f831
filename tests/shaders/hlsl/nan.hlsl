// A NaN gives way to the other operand.
//~ run: compute
//~ skip wgpu: naga has no such minimum
//~ skip glsl: nor has GLSL
//~ input 0: u32 [0x7FC00000]
#include "lib/results.hlsli"

[numthreads(1, 1, 1)]
void main() {
    float nan = asfloat(given[0]), known = asfloat(0x7FC00000);
    put_all(float3(min(nan, 1), max(2, nan), saturate(nan)));        //~ expect 1: f32 [1, 2, 0]
    put_all(float3(min(known, 1), max(known, 2), saturate(known)));  //~ expect 1: f32 [1, 2, 0]
}
