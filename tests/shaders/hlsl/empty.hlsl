// An empty struct takes no room, but in a constant buffer it starts a row of 16 bytes as any struct does.
//~ run: compute
//~ input 0: i32 [1]
//~ input 2: f32 [0..8]
//~ uniform 3: f32 [0..16]
//~ uniform 4: f32 [0..8]
#include "lib/results.hlsli"

struct Nothing {};
struct Padded { float first; Nothing nothing; Nothing more[2]; float second; };
StructuredBuffer<Padded> padded : register(t2);
cbuffer Constants : register(b3) { float before; Nothing nothing; float after; Padded inside; }
struct Pair { Nothing nothing; float first, second; };
ConstantBuffer<Pair> pair : register(b4);

[numthreads(1, 1, 1)]
void main() {
    put(padded[given[0]].second);                                         //~ expect 1: f32 [3]
    put_all(float4(before, after, inside.second, pair.second));           //~ expect 1: f32 [0, 4, 12, 1]
    put_all(uint3(sizeof(Padded), sizeof(Nothing), sizeof(Nothing[2])));  //~ expect 1: f32 [8, 0, 0]
}
