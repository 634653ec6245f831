//~ run: draw instances=3
//~ skip opengl: it has no interlocks
//~ input 0: u32 [1]
//~ expect 0: u32 [27]
//~ expect color 0: f32 [1, 1, 1, 1]
//~ contains fragment: PixelInterlockOrderedEXT
#include "lib/vertex.hlsli"

RasterizerOrderedStructuredBuffer<uint> product : register(u0);

[shader("vertex")]
float4 vertex(uint id : SV_VertexID) : SV_Position { return float4(corners[id], 0, 1); }

[shader("pixel")]
float4 pixel() : SV_Target { product[0] *= 3; return 1; }
