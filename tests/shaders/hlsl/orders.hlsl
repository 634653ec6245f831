// Which matrices are row-major, and that an empty struct takes no room.
//~ run: compute
//~ input 0: i32 [0]
//~ input 2: f32 [0..8]
//~ input 3: f32 [0..8]
//~ uniform 4: f32 [0..40]
#include "lib/results.hlsli"

using Rows = row_major float2x4;
namespace across { typedef float2x4 Matrix; }
namespace down { typedef row_major float2x4 Matrix; }
struct Nothing {};
struct Padded { float first; Nothing nothing; float second; };

#pragma pack_matrix(row_major)
StructuredBuffer<float2x4> bare : register(t2);
#pragma pack_matrix(column_major)
StructuredBuffer<Padded> padded : register(t3);
cbuffer Matrices : register(b4) { Nothing nothing; Rows rows; down::Matrix second; across::Matrix third; }

[numthreads(1, 1, 1)]
void main() {
    put_all(float3(rows._12, second._12, third._12));  //~ expect 1: f32 [1, 9, 20]
    put(bare[given[0]]._12);                           //~ expect 1: f32 [2]
    put_all(float2(padded[1].second, sizeof(Padded))); //~ expect 1: f32 [3, 8]
}
