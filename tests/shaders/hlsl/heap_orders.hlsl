// One buffer of matrices from the heap, read in both orders.
//~ run: compute
//~ skip opengl: it has no unbounded arrays
//~ input 0: i32 [0]
//~ input 2[0]: f32 [0..8]
//~ expect 1: f32 [1, 2]
#include "lib/results.hlsli"

[numthreads(1, 1, 1)]
void main() {
    StructuredBuffer<row_major float2x4> rows = ResourceDescriptorHeap[given[0]];
    StructuredBuffer<float2x4> columns = ResourceDescriptorHeap[given[0]];
    put_all(float2(rows[0]._12, columns[0]._12));
}
