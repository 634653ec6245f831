//~ run: compute
//~ option hlsl_shift: u=2
//~ input 0: u32 [10, 20, 30] f32 [1.5, 2.5]
//~ input 2: u32 [0, 0, 0, 5]
//~ expect 2: u32 [50, 20] f32 [2.5] u32 [12]
//~ input 3: u32 [0, 0, 0]
//~ input 1: i32 [1]
//~ expect 3: u32 [0, 77, 0]
//~ expect 1: i32 [2]
//~ input 4: u32 [5, 6, 7]
//~ input 7: i32 [2]
//~ expect 7: i32 [1]
//~ input 6: i32 [4]
//~ expect 6: i32 [4]
//~ expect 5: u32 [6, 4, 4, 5, 3, 4, 9, 20]

struct Two { float a, b; };
ByteAddressBuffer bytes : register(t0);
RWByteAddressBuffer changed : register(u0);
AppendStructuredBuffer<uint> appended : register(u1);
[[vk::counter_binding(7)]] ConsumeStructuredBuffer<uint> consumed : register(u2);
RWStructuredBuffer<uint> results : register(u3);
groupshared uint most;

uint second(ByteAddressBuffer from) { return from.Load(4); }
void add(AppendStructuredBuffer<uint> to, uint value) { to.Append(value); }

[numthreads(1, 1, 1)]
void main() {
    uint2 pair = bytes.Load2(4);
    changed.Store2(0, uint2(pair.x + pair.y, second(bytes)));
    changed.Store<float>(8, bytes.Load<Two>(12).b);
    add(appended, 77);
    results[0] = consumed.Consume();
    results[1] = results.IncrementCounter();
    results[2] = results.DecrementCounter();
    changed.InterlockedAdd(12, 7, results[3]);
    consumed.GetDimensions(results[4], results[5]);
    most = 2;
    GroupMemoryBarrierWithGroupSync();
    InterlockedMax(most, 9);
    AllMemoryBarrierWithGroupSync();
    results[6] = WaveActiveSum(most);
    uint size;
    bytes.GetDimensions(size);
    results[7] = size;
}
//~ skip opengl: it has no subgroup operations
