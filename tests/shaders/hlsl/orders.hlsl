// Which matrices are row-major. The element `_12` is 1 past the start in one that is, and else 2 or 4.
//~ run: compute
//~ input 0: i32 [0]
//~ input 2: f32 [0..8]
//~ input 3: f32 [0..8]
//~ input 5: f32 [0..8]
//~ input 6: f32 [0..8]
//~ input 7: f32 [0..8]
//~ uniform 4: f32 [0..64]
#include "lib/results.hlsli"

using Rows = row_major float2x4;
namespace across { typedef float2x4 Matrix; typedef float2x4 Rows; }
namespace down { typedef row_major float2x4 Matrix; }
StructuredBuffer<row_major float2x4> said : register(t2);
StructuredBuffer<Rows> aliased : register(t3);
struct Skin { StructuredBuffer<row_major float2x4> bones; };
Skin skin : register(t7);

#pragma pack_matrix(row_major)
StructuredBuffer<float2x4> bare : register(t5);
StructuredBuffer<column_major float2x4> columns : register(t6);
typedef float2x4 Packed;
#pragma pack_matrix(column_major)
cbuffer Matrices : register(b4) { Rows rows; down::Matrix second; across::Matrix third; Packed fourth; }

[numthreads(1, 1, 1)]
void main() {
    int i = given[0];
    put_all(float4(rows._12, second._12, third._12, fourth._12));     //~ expect 1: f32 [1, 9, 20, 33]
    put_all(float3(said[i]._12, aliased[i]._12, skin.bones[i]._12));  //~ expect 1: f32 [1, 1, 1]
    put_all(float2(bare[i]._12, columns[i]._12));                     //~ expect 1: f32 [1, 2]
}
