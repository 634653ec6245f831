// A compute shader that takes derivatives has its invocations in quads.
//~ run: compute
//~ skip opengl: it has no derivatives in compute shaders
//~ skip glsl: generated GLSL asks for the NV extension, which lavapipe lacks
//~ expect 0: f32 [3, 10]
//~ contains: DerivativeGroupQuadsKHR

RWStructuredBuffer<float2> results : register(u0);

float2 slopes(float value) { return float2(ddx(value), ddy(value)); }

[numthreads(2, 2, 1)]
void main(uint2 id : SV_GroupThreadID) { results[0] = slopes(3 * id.x + 10 * id.y); }
