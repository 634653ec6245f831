//~ run: trace size=1
//~ skip opengl: it has no ray tracing
//~ scene 0: boxes f32 [-1, -1, 1, 1, 1, 4] transparent
//~ expect 1: f32 [8]

RaytracingAccelerationStructure scene : register(t0);
RWStructuredBuffer<float> results : register(u1);
struct Number { float value; };

[shader("raygeneration")]
void launch() {
    RayDesc ray = { 0, 0, 0, 0, 0, 0, 1, 100 };
    Number payload = { 0 };
    TraceRay(scene, 0, 0xFF, 0, 1, 0, ray, payload);
    results[0] = payload.value;
}

[shader("intersection")]
void intersect() {
    Number found = { 8 };
    ReportHit(2, 0, found);
}

// It has the name of the intersection shader, so that the two make one hit group.
[shader("anyhit")]
void intersect(inout Number payload, Number found) {
    payload.value = found.value;
    IgnoreHit();
}

[shader("miss")]
void miss(inout Number payload) {}
