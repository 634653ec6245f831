// Four lanes, which every subgroup has room for.
//~ run: compute
//~ skip opengl: it has no subgroups
//~ input 0: i32 [5, 7, 5, 5]
//~ expect 1: u32 [13, 0, 0, 1, 0, 2, 0, 0, 1, 0, 13, 5, 1, 1, 0, 13, 10, 2, 1, 0]

StructuredBuffer<int> given : register(t0);
RWStructuredBuffer<uint> results : register(u1);

[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
    int value = given[id];
    uint4 same = WaveMatch(value);
    results[5 * id] = same.x;
    results[5 * id + 1] = WaveMultiPrefixSum(value, same);
    results[5 * id + 2] = WaveMultiPrefixCountBits(true, same);
    results[5 * id + 3] = QuadAny(value == 7);
    results[5 * id + 4] = QuadAll(value == 5);
}
