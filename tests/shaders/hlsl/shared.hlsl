// Memory that invocations share is not copied for an `inout` parameter, nor for a method.
//~ run: compute
//~ expect 0: u32 [1, 2, 3, 4, 4, 6]
//~ input 1: u32 [0, 0, 0, 0]
//~ expect 1: u32 [2, 7, 2, 7]

struct Tally { uint count, mark; void add() { InterlockedAdd(count, 1); mark = 7; } };
RWStructuredBuffer<uint> results : register(u0);
RWStructuredBuffer<Tally> tallies : register(u1);

groupshared uint slots[4], sums[2];
groupshared Tally tally;

void fill(inout uint all[4], uint id) { all[id] = id + 1; }
void add(inout uint sum, uint value) { InterlockedAdd(sum, value); }
void unused(inout uint sum) { InterlockedOr(sum, 1); }

[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
    if (id == 0) tally.count = sums[0] = sums[1] = 0;
    GroupMemoryBarrierWithGroupSync();
    fill(slots, id);
    add(sums[1], id);
    tally.add();
    tallies[id % 2].add();
    GroupMemoryBarrierWithGroupSync();
    results[id] = slots[id];
    results[4] = tally.count;
    results[5] = sums[1];
}
