//~ run: trace size=1
//~ skip opengl: it has no ray tracing
//~ scene 0: triangles f32 [-1, -1, 2, 3, -1, 2, -1, 3, 2] index=6
//~ expect 1: f32 [2, 6, 0.25, -1, 42, 2, 6] within=1e-5

RaytracingAccelerationStructure scene : register(t0);
RWStructuredBuffer<float> results : register(u1);
struct Payload { float3 found; };

[shader("raygeneration")]
void launch() {
    RayDesc ray = { 0, 0, 0, 0, 0, 0, 1, 100 };
    Payload payload;
    TraceRay(scene, RAY_FLAG_NONE, 0xFF, 0, 1, 0, ray, payload);
    for (int i = 0; i < 3; i++) results[i] = payload.found[i];

    RayQuery<RAY_FLAG_FORCE_OPAQUE | RAY_FLAG_CULL_NON_OPAQUE> query;
    query.TraceRayInline(scene, 0, 0xFF, ray);
    query.Proceed();
    if (query.CommittedStatus() == COMMITTED_TRIANGLE_HIT) {
        results[5] = query.CommittedRayT();
        results[6] = query.CommittedInstanceID();
    }

    ray.Direction.z = -1;
    TraceRay(scene, RAY_FLAG_NONE, 0xFF, 0, 1, 0, ray, payload);
    results[3] = payload.found.x;
    CallShader(0, payload);
    results[4] = payload.found.x;
}

[shader("closesthit")]
void hit(inout Payload payload, BuiltInTriangleIntersectionAttributes at) {
    payload.found = float3(RayTCurrent(), InstanceID(), at.barycentrics.x);
}

[shader("miss")]
void miss(inout Payload payload) { payload.found = WorldRayDirection().z; }

[shader("callable")]
void called(inout Payload data) { data.found += 43; }
