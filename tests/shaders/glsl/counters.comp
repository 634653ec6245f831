// The counters at one binding are a storage buffer.
//~ run: compute
//~ input 0: u32 [10, 77, 20, 30, 40]
//~ expect 0: u32 [11, 77, 19, 25, 6]
//~ expect 1: u32 [10, 19, 30, 40, 11]
#version 460
layout(binding = 0) uniform atomic_uint made;
layout(binding = 0, offset = 8) uniform atomic_uint;
layout(binding = 0) uniform atomic_uint left, pair[2];
layout(binding = 1) buffer Results { uint results[]; };

void main() {
    results[0] = atomicCounterIncrement(made);
    results[1] = atomicCounterDecrement(left);
    results[2] = atomicCounterSubtract(pair[0], 5);
    results[3] = atomicCounterCompSwap(pair[1], 40, 6);
    memoryBarrierAtomicCounter();
    results[4] = atomicCounter(made);
}
