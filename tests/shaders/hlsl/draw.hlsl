// As in DXC, the instance counts from the draw's first, and a pixel's w is the reciprocal.
//~ run: draw first_instance=7
//~ expect color 0: f32 [1, 2, 7, 0.5] within=1e-5
#include "lib/vertex.hlsli"

[shader("vertex")]
Vertex vertex(uint id : SV_VertexID, uint instance : SV_InstanceID) {
    Vertex v = { corners[id] * 2, 0, 2, 1, 2, instance };
    return v;
}

[shader("pixel")]
float4 pixel(Vertex v) : SV_Target { return float4(v.a, v.b, v.position.w); }
