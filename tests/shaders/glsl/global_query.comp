//~ skip opengl: it has no ray queries
//~ run: compute
//~ scene 1: triangles f32 [0, 0, 2,  1, 0, 2,  0, 1, 2]
//~ expect 0: f32 [2] within=1e-5
#version 460
#extension GL_EXT_ray_query : require
layout(binding = 0) buffer Results { float found; };
layout(binding = 1) uniform accelerationStructureEXT scene;
rayQueryEXT query;

void finish(rayQueryEXT given) { while (rayQueryProceedEXT(given)) {} }

void main() {
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xFF, vec3(0.25, 0.25, 0), 0, vec3(0, 0, 1), 9);
    finish(query);
    found = rayQueryGetIntersectionTEXT(query, true);
}
