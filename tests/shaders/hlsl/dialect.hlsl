// What HLSL takes from C++ and its preprocessor, and rarer forms of its own.
//~ run: compute
//~ option deny_warnings: off
//~ input 0: i32 [1, -3]
//~ uniform 2: f32 [1, 2, _, _, 3, 4, _, _]
//~ lacks: Pow
#if __has_include("lib/results.hlsli") && !__has_include(<absent.hlsli>)
#include "lib/results.hlsli"
#endif

#define GAIN 1
#define GAIN 2
#warning the second gain serves
#define QUIET _Pragma("dxc diagnostic push")
#define SUM(first, ...) sum(first, ##__VA_ARGS__)
QUIET _Pragma("pack_matrix(row_major)")
cbuffer Constants : register(b2) { float2x2 square; };

float sum(float a, float b = 0) { return a + b; }
namespace outer::inner { static const int depth = 2; }
namespace deep = outer::inner;

template <int N> int number() { return N; }
template <typename T> int shape(T x) { return 1; }
template <typename T, int N> int shape(vector<T, N> x) { return N; }

[numthreads(1, 1, 1)]
void main() {
    put_all(float4(GAIN, SUM(3), SUM(3, 4), deep::depth));            //~ expect 1: f32 [2, 3, 7, 2]
    put(square[0].y);                                                 //~ expect 1: f32 [2]
    put(number<6 & 3 ^ 1>() + number<(2 > 1) && 1 == 1 ? 10 : 0>());  //~ expect 1: f32 [13]
    put_all(int2(shape(1.0), shape(float3(1, 2, 3))));                //~ expect 1: f32 [1, 3]
    float T = given[0], number = 0, list[3];
    unsigned count = list.Length;
    put((T) - 1 + (number < 1) + count);                              //~ expect 1: f32 [4]
    put(pow(given[1], 2));                                            //~ expect 1: f32 [9]
    switch (given[0] > 0) { case false: put(0); break; case true: put(5); }  //~ expect 1: f32 [5]
    float2x2 grid = 0;
    grid._11_22[given[0]] = 6;
    put_all(grid[1]);                                                 //~ expect 1: f32 [0, 6]
}
