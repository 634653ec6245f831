// The counters at one binding are a storage buffer, which comes after the module's own.
//~ run: compute
//~ input 1: u32 [10, 77, 20, 30, 40]
//~ expect 1: u32 [11, 77, 19, 30, 45]
//~ expect 0: u32 [10, 19, 40, 11]
#version 460
layout(local_size_x = 1) in;
layout(binding = 0, offset = 8) uniform atomic_uint left;
layout(binding = 0, offset = 12) uniform atomic_uint pair[2];
layout(binding = 0, offset = 0) uniform atomic_uint made;
layout(binding = 0) buffer Results { uint results[]; };

void main() {
    results[0] = atomicCounterIncrement(made);
    results[1] = atomicCounterDecrement(left);
    results[2] = atomicCounterAdd(pair[1], 5u);
    memoryBarrierAtomicCounter();
    results[3] = atomicCounter(made);
}
