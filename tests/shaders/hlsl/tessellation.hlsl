//~ run: draw patch=3
//~ skip opengl: it takes the modes from the evaluation stage alone
//~ expect color 0: f32 [10, 20, 30, 0.5] within=1e-5
#include "lib/vertex.hlsli"

struct Patch { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float sum : SUM; };

[shader("vertex")]
Vertex vertex(uint id : SV_VertexID, uint instance : SV_InstanceID) {
    Vertex v = { corners[id] * 2, 0, 2, 1, 2, instance };
    return v;
}

Patch constants(InputPatch<Vertex, 3> given, const OutputPatch<Vertex, 3> made) {
    Patch patch = { 1, 1, 1, 1, made[0].a.x + made[2].a.y + given[1].b };
    return patch;
}

[shader("hull")] [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
[outputcontrolpoints(3)] [patchconstantfunc("constants")]
Vertex hull(InputPatch<Vertex, 3> given, uint id : SV_OutputControlPointID) {
    Vertex v = given[id];
    v.a *= 10;
    return v;
}

[shader("domain")] [domain("tri")]
Vertex domain(Patch patch, float3 at : SV_DomainLocation, const OutputPatch<Vertex, 3> points) {
    Vertex v = points[0];
    v.position = at.x * points[0].position + at.y * points[1].position + at.z * points[2].position;
    v.b = round(patch.sum);
    return v;
}

[shader("pixel")]
float4 pixel(Vertex v) : SV_Target { return float4(v.a, v.b, v.position.w); }
