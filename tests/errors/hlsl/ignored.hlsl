static const uint BITS = 4;
struct Packed { uint low : BITS; uint high : (32 - BITS); };
typedef row_major float3x4 Rows;
StructuredBuffer<Rows> bones;
RWStructuredBuffer<row_major float2x2> turns;
RasterizerState wire { FillMode = WIREFRAME; };
technique11 Main { pass {} }

[numthreads(1, 1, 1)]
void main() {}
