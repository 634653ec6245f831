Texture2D<float2> normals;
const float scale = 2;
template <typename T> T first(T pair) { return pair.first; }

float4 shade(float3x4 m, float2 uv) {
    float3 wide = uv;
    float4 four = float4(uv, 1);
    normals[uv] = 1;
    float2 level = normals.Sample(uv);
    float eased = smoothstp(0, 1, uv.x);
    float shape = lerp(m, uv);
    return first(m);
}

float4 main(float2 uv) : SV_Target { return shade(0, uv); }
