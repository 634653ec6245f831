//~ run: draw
//~ expect color 0: f32 [0, 0.5, -1, 0] within=1e-3
#include "lib/vertex.hlsli"

[shader("vertex")]
Vertex vertex(uint id : SV_VertexID) {
    Vertex v = { corners[id], 0, 1, corners[id], 0 };
    return v;
}

float2 snapped(Vertex v) { return EvaluateAttributeSnapped(v.a, int2(4, 8)); }

[shader("pixel")]
float4 pixel(Vertex v) : SV_Target {
    return float4(EvaluateAttributeCentroid(v.a.y), snapped(v), EvaluateAttributeAtSample(v.a, 0).x);
}
