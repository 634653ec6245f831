//~ run: draw
//~ expect color 0: f32 [2, 1, 5, 0.5] within=1e-5
#include "lib/vertex.hlsli"

[shader("vertex")]
Vertex vertex(uint id : SV_VertexID, uint instance : SV_InstanceID) {
    Vertex v = { corners[id] * 2, 0, 2, 1, 2, instance };
    return v;
}

void emit(inout TriangleStream<Vertex> stream, Vertex v) {
    v.a = v.a.yx;
    v.b += 5;
    stream.Append(v);
}

[shader("geometry")] [maxvertexcount(3)]
void geometry(triangle Vertex given[3], inout TriangleStream<Vertex> stream) {
    for (int i = 0; i < 3; i++) emit(stream, given[i]);
    stream.RestartStrip();
}

[shader("pixel")]
float4 pixel(Vertex v) : SV_Target { return float4(v.a, v.b, v.position.w); }
