// The options that turn Direct3D's `SV_Position` into Vulkan's.
//~ color 0: rgba32f 1x2
//~ option hlsl_invert_y: on
//~ option hlsl_dx_position_w: on
//~ expect color 0: f32 [0.5, 2, _, _, -0.5, 2, _, _] within=1e-5
//~ case: vertex
//~ run: draw
//~ case: mesh
//~ run: draw groups=1
//~ define IS_MESH: 1
//~ skip opengl: it has no mesh shaders
#include "lib/vertex.hlsli"

#ifdef IS_MESH
void place(uint id, out float4 position) { position = float4(2 * corners[id], 0, 2); }

[shader("mesh")] [numthreads(3, 1, 1)] [outputtopology("triangle")]
void mesh(uint id : SV_GroupIndex, out vertices Vertex points[3], out indices uint3 faces[1]) {
    SetMeshOutputCounts(3, 1);
    place(id, points[id].position);
    if (id == 1) points[id].position.yx = 2 * corners[id].yx;
    if (id == 2) points[id].position[id - 1] = 2 * corners[id].y;
    points[id].a = corners[id];
    points[id].b = 0;
    faces[0] = uint3(0, 1, 2);
}
#else
[shader("vertex")]
Vertex vertex(uint id : SV_VertexID) {
    Vertex v = { 2 * corners[id], 0, 2, corners[id], 0 };
    return v;
}
#endif

[shader("pixel")]
float4 pixel(Vertex v) : SV_Target { return float4(v.a.y, v.position.w, 0, 0); }
