// A number with no suffix keeps 64 bits until it meets a type.
//~ run: compute
//~ option target: vulkan1.2
//~ skip opengl: it has no 64-bit integers
//~ skip wgpu: naga's GLSL writer has no 64-bit integers
//~ input 0: i32 [1, 32]
#include "lib/results.hlsli"

template <typename T> T larger(T a, T b) { return a > b ? a : b; }
float bits(int x) { return 32; }
float bits(uint64_t x) { return 64; }
void put_halves(uint64_t x) { put_all(int2(x >> 32, x)); }

[numthreads(1, 1, 1)]
void main() {
    bool yes = given[0];
    put_halves(max(1, 0xFFFFFFFFF));                       //~ expect 1: f32 [15, -1]
    put_halves(min(-1, 0x80000000));                       //~ expect 1: f32 [-1, -1]
    put_halves(mad(65536, 65536, 2));                      //~ expect 1: f32 [1, 2]
    put_halves(abs(-2) << 32);                             //~ expect 1: f32 [2, 0]
    put_halves(larger(1, 0x300000000));                    //~ expect 1: f32 [3, 0]
    put(larger(1, 2.5));                                   //~ expect 1: f32 [2.5]
    put_all(float2(bits(1), bits(0x100000000)));           //~ expect 1: f32 [32, 64]
    put_halves(0x500000000 >> (uint)given[1]);             //~ expect 1: f32 [0, 5]
    put_halves((yes ? 1 : 2) << 34);                       //~ expect 1: f32 [4, 0]
    put_halves(-(yes ? 0xFFFFFFFF : 1));                   //~ expect 1: f32 [-1, 1]
    put((yes ? -1 : 0x80000000) < 0);                      //~ expect 1: f32 [1]
    double2 roots = double2(sqrt(2.0), sqrt(2.0L));
    double3 tenths = double3(max(0.1, 0.05), abs(-0.1), (yes ? -0.2 : 1.0) / -2);
    put_all(bool4(roots.x == roots.y, tenths == 0.1L));    //~ expect 1: f32 [1, 1, 1, 1]
    put(min(1e100, 1e200) / 1e100);                        //~ expect 1: f32 [1]
}
