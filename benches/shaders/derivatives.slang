// The same functions as in derivatives.fgt. The benchmark defines FUNCTION.

[[vk::binding(0)]] RWStructuredBuffer<float4> found;
[[vk::binding(1)]] RWStructuredBuffer<float4> points;

[Differentiable]
float shading(float4 p) {
    float3 normal = normalize(float3(p.xy, 1.0));
    float3 light = normalize(float3(p.zw, 2.0));
    float3 halfway = normalize(light + float3(0.0, 0.0, 1.0));
    float rough = 0.3 + 0.2 * sin(p.x * p.w);
    float facing = dot(normal, halfway);
    float spread = facing * facing * (rough * rough - 1.0) + 1.0;
    float lit = max(dot(normal, light), 0.05);
    float shadowing = lit / (lit * (1.0 - rough) + rough);
    float fresnel = 0.04 + 0.96 * exp2(-9.0 * halfway.z);
    return log(1.0 + lit * (0.5 + rough * rough * shadowing * fresnel / (spread * spread)));
}

[Differentiable]
float pendulum(float4 p) {
    float2 state = p.xy;
    [MaxIters(64)] for (int i = 0; i < 64; i++) {
        state.y -= 0.02 * (sin(state.x) * p.z + state.y * p.w * p.w);
        state.x += 0.02 * state.y;
    }
    return dot(state, state);
}

[Differentiable]
float waves(float4 p) {
    float sum = 0.0;
    [MaxIters(8)] for (int i = 0; i < 8; i++) {
        [MaxIters(8)] for (int j = 0; j < 8; j++) {
            float2 offset = p.xy - float2(i, j) * 0.2;
            sum += cos(dot(offset, p.zw)) * exp(-dot(offset, offset));
        }
    }
    return sum;
}

[Differentiable]
float orbit(float4 p) {
    float2 z = p.xy;
    int passes = 40 + int(p.x > 0.0);
    [MaxIters(41)] for (int i = 0; i < passes; i++) {
        z = float2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) / (2.0 + dot(z, z)) + p.zw * 0.3;
    }
    return dot(z, z);
}

[Differentiable]
float march(float4 p) {
    float3 direction = normalize(float3(p.xy * 0.2, 1.0));
    float travelled = 0.0;
    [MaxIters(60)] for (int i = 0; i < 60; i++) {
        float gap = length(direction * travelled - float3(p.zw * 0.2, 3.0)) - 1.5;
        if (gap < 0.01) break;
        travelled += gap * 0.2;
    }
    return travelled;
}

[shader("compute")] [numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    float4 p = points[id.x];
    for (uint round = 0; round < ROUNDS; round++) {
        var pair = diffPair(p);
        bwd_diff(FUNCTION)(pair, 1.0);
        p += pair.d * 0.001;
    }
    found[id.x] = p;
}
