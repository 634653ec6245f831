// A number with no suffix stays without a type through `?:`, `select` and functions of such numbers.
//~ run: compute
//~ option target: vulkan1.2
//~ option hlsl_16bit_types: on
//~ skip opengl: it has no 16-bit types
//~ skip wgpu: naga's GLSL writer has no 64-bit integers
//~ input 0: i32 [1, 0]
#include "lib/results.hlsli"

float bits(half x) { return 16; }
float bits(float x) { return 32; }

static const uint none = 0;
groupshared float shared_out[none ? 8 / none : 3];

[numthreads(1, 1, 1)]
void main() {
    bool yes = given[0], no = given[1];
    double tenth = yes ? 0.1 : 0.2;
    put(tenth == 0.1L);                                          //~ expect 1: f32 [1]
    float low = yes ? -1 : 4000000000;
    int64_t high = no ? -1 : 4000000000;
    put_all(float2(low, high == 4000000000ll));                  //~ expect 1: f32 [-1, 1]
    put((yes ? 1 : 2) / 2);                                      //~ expect 1: f32 [0]
    put(no ? 1 : yes ? 2.5 : 3);                                 //~ expect 1: f32 [2.5]
    put(yes ? (no ? 4 : 5) : given[0]);                          //~ expect 1: f32 [5]
    half small = given[0];
    put(bits(small * (yes ? 1.0 : 2.0)));                        //~ expect 1: f32 [16]
    put(bits(small * select(yes, 1.0, 2.0) * sqrt(2.0)));        //~ expect 1: f32 [16]
    put_all(bool3(-1 < 0x80000000, 4000000000 > -5, 1e-50 > 0)); //~ expect 1: f32 [1, 1, 1]
    put(sizeof(shared_out));                                     //~ expect 1: f32 [12]
    put_all(uint4('A', '\n', '\'', '"'));                        //~ expect 1: f32 [65, 10, 39, 34]
    put_all(uint2(sizeof(1lu), 1LLU << 40 >> 39));               //~ expect 1: f32 [8, 2]
    put_all(uint2(__COUNTER__, __COUNTER__));                    //~ expect 1: f32 [0, 1]
}
