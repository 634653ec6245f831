// Matrices of integers and of `bool`, and those of one row or one column.
//~ run: compute
//~ skip opengl: only Vulkan has relaxed layouts
//~ skip wgpu: only Vulkan has relaxed layouts
//~ spirv-val: --relax-block-layout
//~ input 0: i32 [1, 2]
//~ uniform 2: f32 [0.5, 1, 2, 3] i32 [1, 2, 3, _, 4, 5, 6, _] f32 [7, 8, 9, _]
//~ input 3: i32 [1, 3, 2, 4]
//~ expect 3: i32 [2, 6, 4, 8]
#include "lib/results.hlsli"

struct Line { float2x1 column; float after; };
cbuffer Constants : register(b2) { float before; float1x3 row; row_major int2x3 whole; Line line_; };
RWByteAddressBuffer bytes : register(u3);

float kind(float3 v) { return 1; }
float kind(float1x3 v) { return 2; }
float kind(float3x1 v) { return 3; }

[numthreads(1, 1, 1)]
void main() {
    int2x3 m = whole;
    put_all(m[given[0]]);                         //~ expect 1: f32 [4, 5, 6]
    put_all((m * 2 % 5 << 1)[1]);                 //~ expect 1: f32 [6, 0, 4]
    put_all(mul(m, int3(1, 10, 100)));            //~ expect 1: f32 [321, 654]
    put_all(mul(float2(1, 0.5), m));              //~ expect 1: f32 [3, 4.5, 6]
    put_all(mul(m, transpose(m))._11_12_21_22);   //~ expect 1: f32 [14, 32, 32, 77]
    m._m01_m12 = int2(-2, 9);
    m[1][given[0] - 1]++;
    put_all(abs(m)._12_21_23);                    //~ expect 1: f32 [2, 5, 9]
    put_all((int4)(int2x2)m);                     //~ expect 1: f32 [1, -2, 5, 5]
    put((m / 2.0)._11);                           //~ expect 1: f32 [0.5]

    float2x2 f = { 1.5, -2.5, 3, 0 };
    bool2x2 is_large = f > 2;
    put_all(float3(any(is_large), all(is_large), all(!is_large || f)));  //~ expect 1: f32 [1, 0, 1]
    put_all((float4)select(is_large, 7, f));      //~ expect 1: f32 [1.5, -2.5, 7, 0]
    put_all((int4)sign(f));                       //~ expect 1: f32 [1, -1, 1, 0]
    put(asfloat(asuint(f) ^ 0x80000000)._12);     //~ expect 1: f32 [2.5]
    put((given[0] ? m : 3)._23);                  //~ expect 1: f32 [9]
    put(determinant((int2x2)m));                  //~ expect 1: f32 [15]

    put_all(row[0]);                              //~ expect 1: f32 [1, 2, 3]
    put_all(float3(line_.column[1], line_.column._11, line_.after));  //~ expect 1: f32 [8, 7, 9]
    put_all(mul(line_.column, row)[1]);           //~ expect 1: f32 [8, 16, 24]
    put(mul(row, transpose(row)));                //~ expect 1: f32 [14]
    put_all(float3(kind(row[0]), kind(row), kind(transpose(row))));   //~ expect 1: f32 [1, 2, 3]
    Line own = { 1, 2, 3 };
    own.column[given[0]] = 5;
    own.column *= 2;
    put_all((float3)own);                         //~ expect 1: f32 [2, 10, 3]

    int2x2 loaded = bytes.Load<int2x2>(0);
    put_all(loaded[0]);                           //~ expect 1: f32 [1, 2]
    bytes.Store(0, loaded * 2);
}
