// What a function writes to the payload lasts, though it ends the shader.
//~ run: trace size=1
//~ skip opengl: it has no ray tracing
//~ scene 0: triangles f32 [-1, -1, 2, 3, -1, 2, -1, 3, 2] transparent
//~ expect 1: f32 [8]

RaytracingAccelerationStructure scene : register(t0);
RWStructuredBuffer<float> results : register(u1);
struct Payload { float found; };

[shader("raygeneration")]
void launch() {
    RayDesc ray = { 0, 0, 0, 0, 0, 0, 1, 100 };
    Payload payload = { 0 };
    TraceRay(scene, RAY_FLAG_NONE, 0xFF, 0, 1, 0, ray, payload);
    results[0] = payload.found;
}

void pass_through(inout Payload payload) {
    payload.found = 7;
    IgnoreHit();
}

[shader("anyhit")]
void hit(inout Payload payload, BuiltInTriangleIntersectionAttributes at) { pass_through(payload); }

[shader("miss")]
void miss(inout Payload payload) { payload.found += 1; }
