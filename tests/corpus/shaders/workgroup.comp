#version 460
// Shared memory, atomics and subgroups.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 0) buffer Data { int least; uint most, swapped; ivec4 results[]; };
layout(binding = 1) readonly buffer Given { int given[]; };
shared int partial[gl_WorkGroupSize.x * gl_WorkGroupSize.y];
void main() {
    uint own = gl_LocalInvocationIndex, at = (gl_WorkGroupID.y * 2 + gl_WorkGroupID.x) * 8 + own;
    int value = partial[own] = given[at] - 2;
    for (uint step = 4; step > 0; step >>= 1) { barrier(); if (own < step) partial[own] += partial[own + step]; }
    barrier();
    atomicMin(least, value); atomicMax(most, value); atomicCompSwap(swapped, 2u, 9u);
    results[at] = ivec4(partial[0], subgroupExclusiveAdd(value), subgroupMin(value), subgroupBallotBitCount(subgroupBallot(value < 0)));
    if (value > 0) results[at + 32] = ivec4(subgroupBroadcastFirst(own), subgroupElect(), subgroupAllEqual(value), subgroupInclusiveMax(uint(-value)));
}
