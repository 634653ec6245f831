//~ run: draw groups=1
//~ skip opengl: it has no mesh shaders
//~ expect color 0: f32 [1, 2, 9, 1] within=1e-5
//~ case: shared
//~ case: local
//~ define IS_LOCAL: 1
#include "lib/vertex.hlsli"

struct Payload { uint value; };
#ifndef IS_LOCAL
groupshared Payload sent;
#endif

[shader("amplification")] [numthreads(1, 1, 1)]
void task() {
#ifdef IS_LOCAL
    Payload sent;
#endif
    sent.value = 9;
    DispatchMesh(1, 1, 1, sent);
}

[shader("mesh")] [numthreads(3, 1, 1)] [outputtopology("triangle")]
void mesh(uint id : SV_GroupIndex, in payload Payload given, out vertices Vertex points[3], out indices uint3 faces[1]) {
    SetMeshOutputCounts(3, 1);
    Vertex v = { corners[id], 0, 1, 1, 0, given.value };
    points[id] = v;
    points[id].a.y = 2;
    faces[0] = uint3(0, 1, 2);
}

[shader("pixel")]
float4 pixel(Vertex v) : SV_Target { return float4(v.a, v.b, v.position.w); }
