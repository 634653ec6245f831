// Bases and bit-fields.
//~ run: compute
//~ input 0: i32 [1, -3]
//~ input 2: u32 [0x00012F85, 0x7]
//~ expect 2: u32 [0x00012E05, 0x7]
//~ uniform 3: f32 [1, _, _, _, 2, _, _, _]
#include "lib/results.hlsli"

interface Sized { float size(); };
struct Empty { static const int seven = 7; int twice(int x) { return 2 * x; } };
struct Base { float a; float size() { return a; } void grow() { a += 10; } };
struct Middle : Base, Sized { float b; float size() { return Base::size() + b; } };
struct Top : Middle { float c; float total() { grow(); return size() + c; } };
struct Light : Empty { float2 at; };
ConstantBuffer<Middle> constants : register(b3);

float which(Base x) { return 1; }
float which(Middle x) { return 2; }
void halve(inout Base x) { x.a /= 2; }

enum Kind : uint { Plain, Odd = 5 };
struct Packed { Kind kind : 4; int offset : 6; uint : 2; uint rest : 20; uint spill : 2; };
RWStructuredBuffer<Packed> packed : register(u2);

[numthreads(1, 1, 1)]
void main() {
    Top top = { given[0], 2, 3 };
    put(top.total());                             //~ expect 1: f32 [16]
    halve(top);
    Base base = top;
    put_all(float3(base.size(), ((Base)top).size(), top.size()));  //~ expect 1: f32 [5.5, 5.5, 7.5]
    (Base)top = (Base)4;
    put_all((float3)top);                         //~ expect 1: f32 [4, 2, 3]
    put_all(float2(which(base), which(top)));     //~ expect 1: f32 [1, 2]
    put(constants.size());                        //~ expect 1: f32 [3]
    Light light = { 1, 2 };
    put_all(float3(light.twice(light.at.y), light.seven, sizeof(Light)));  //~ expect 1: f32 [4, 7, 8]

    Packed p = packed[0];
    put_all(float4(p.kind, p.offset, p.rest, p.spill));  //~ expect 1: f32 [5, -8, 18, 3]
    packed[0].offset -= 24;
    Packed own = { 17, given[1], 1, 6 };
    put_all((int4)own);                           //~ expect 1: f32 [1, -3, 1, 2]
    put(own.spill = 7);                           //~ expect 1: f32 [3]
    put(sizeof(Packed));                          //~ expect 1: f32 [8]
}
