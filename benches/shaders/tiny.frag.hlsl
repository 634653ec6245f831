Texture2D tex : register(t0, space0);
SamplerState samp : register(s1, space0);
float4 main(float2 uv : TEXCOORD0) : SV_Target {
    float4 c = tex.Sample(samp, uv);
    float luma = dot(c.rgb, float3(0.299, 0.587, 0.114));
    return float4(lerp(c.rgb, luma, 0.5), c.a);
}
