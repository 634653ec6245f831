// The types of literals, and the choice among overloads.
//~ run: compute
//~ input 0: i32 [-8, 0, 1]
//~ lacks: Int64
#include "lib/results.hlsli"

float larger(float a, float b) { return 1; }
float larger(int a, int b) { return 2; }
float larger(uint a, uint b) { return 3; }

typedef min16float Small;
float precision(Small x) { return 16; }
float precision(float x) { return 32; }

float square(float x) { return x * x; }
static const float squares[] = { square(2), square(3) };
void note(float x) { return put(x); }

[numthreads(1, 1, 1)]
void main() {
    int negative = given[0];
    put(asfloat(asuint(float(negative)) & ~0x80000000));  //~ expect 1: f32 [8]
    put((negative & 0xFFFF0000) >> 16);                   //~ expect 1: f32 [-1]
    put(negative & 0b11100);                              //~ expect 1: f32 [24]
    put_all(float4(larger(1, 2u), larger(1, negative), larger(1, 2.0f), larger(1, 2)));  //~ expect 1: f32 [3, 2, 1, 2]
    put(precision(1.0f));                                 //~ expect 1: f32 [32]
    put_all(given[2] && bool2(true, false));              //~ expect 1: f32 [1, 0]
    put_all(!given[2] || bool2(false, true));             //~ expect 1: f32 [0, 1]
    put_all(1.0.xx + 2.xx + 0.5f.xx);                     //~ expect 1: f32 [3.5, 3.5]
    note(squares[given[2]]);                              //~ expect 1: f32 [9]
}
