// Packed bytes, and atomic operations whose operands say what a word holds.
//~ run: compute
//~ input 0: u32 [0x80FF0201, 0x01020304]
//~ input 2: i32 [-5, 5] f32 [1.5, 2.5] u32 [7]
//~ expect 2: i32 [-5, -8] f32 [3.5, 4.5] u32 [7]
#include "lib/results.hlsli"

RWByteAddressBuffer words : register(u2);

[numthreads(1, 1, 1)]
void main() {
    uint8_t4_packed mixed = given[0], small = given[1];
    put_all(unpack_u8u32(mixed));                             //~ expect 1: f32 [1, 2, 255, 128]
    put_all(unpack_s8s32(mixed));                             //~ expect 1: f32 [1, 2, -1, -128]
    put(pack_u8(unpack_s8s32(mixed)) == mixed);               //~ expect 1: f32 [1]
    put_all(unpack_s8s32(pack_clamp_s8(unpack_u8u32(mixed))));  //~ expect 1: f32 [1, 2, 127, 127]
    put_all(unpack_u8u32(pack_clamp_u8(int4(-1, 300, 7, 0))));  //~ expect 1: f32 [0, 255, 7, 0]
    put(dot4add_u8packed(mixed, small, 1));                   //~ expect 1: f32 [649]
    put(dot4add_i8packed(mixed, small, 1));                   //~ expect 1: f32 [-119]
    put(dot2add(half2(1, 2), half2(3, 4), 0.5));              //~ expect 1: f32 [11.5]
    put_all(msad4(0x00000205, uint2(small, 9), 100));         //~ expect 1: f32 [102, 102, 104, 111]
    put_all(AddUint64(uint2(0xFFFFFFFF, 1), uint2(3, 2)));    //~ expect 1: f32 [2, 4]
    put_all(isnormal(float3(asfloat(small), 0, 1.#INF)));     //~ expect 1: f32 [1, 0, 0]

    int before;
    words.InterlockedMin(0, int(3), before);
    put(before);                                              //~ expect 1: f32 [-5]
    words.InterlockedMin(4, -8);
    float old;
    words.InterlockedExchangeFloat(8, 3.5, old);
    put(old);                                                 //~ expect 1: f32 [1.5]
    words.InterlockedCompareStoreFloatBitwise(12, 2.5, 4.5);
    words.InterlockedMin(16, 0xFFFFFFF0);
}
