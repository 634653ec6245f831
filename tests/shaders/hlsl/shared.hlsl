// Shared memory is not copied for an `inout` parameter, nor for a method.
//~ run: compute
//~ expect 0: u32 [1, 2, 3, 4, 4]

RWStructuredBuffer<uint> results : register(u0);

struct Tally { uint count; void add() { InterlockedAdd(count, 1); } };
groupshared uint slots[4];
groupshared Tally tally;

void fill(inout uint all[4], uint id) { all[id] = id + 1; }

[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
    if (id == 0) tally.count = 0;
    GroupMemoryBarrierWithGroupSync();
    fill(slots, id);
    tally.add();
    GroupMemoryBarrierWithGroupSync();
    results[id] = slots[id];
    results[4] = tally.count;
}
