// Metallic-roughness PBR with punctual lights, a shadow map and IBL.
struct Light {
    float4 position;
    float4 direction;
    float4 color;
    float4 params;
};

struct Scene {
    float4x4 light_view_proj;
    float4 camera_pos;
    Light lights[8];
    uint light_count;
    float exposure;
};
ConstantBuffer<Scene> scene : register(b0, space0);

struct Material {
    float4 base_color;
    float4 emissive;
    float metallic;
    float roughness;
    float normal_scale;
    float alpha_cutoff;
};
ConstantBuffer<Material> material : register(b0, space1);

Texture2D albedo_tex : register(t1, space1);
Texture2D normal_tex : register(t2, space1);
Texture2D orm_tex : register(t3, space1);
Texture2D shadow_tex : register(t4, space1);
Texture2D brdf_lut : register(t5, space1);
TextureCube env_tex : register(t6, space1);
SamplerState samp : register(s7, space1);

static const float PI = 3.14159265;

//BEGIN
// Trowbridge-Reitz normal distribution.
float distribution_ggx(float n_dot_h, float roughness) {
    float a = roughness * roughness;
    float a2 = a * a;
    float d = n_dot_h * n_dot_h * (a2 - 1.0) + 1.0;
    return a2 / max(PI * d * d, 0.0001);
}

float geometry_smith(float n_dot_v, float n_dot_l, float roughness) {
    float r = roughness + 1.0;
    float k = (r * r) / 8.0;
    float gv = n_dot_v / (n_dot_v * (1.0 - k) + k);
    float gl = n_dot_l / (n_dot_l * (1.0 - k) + k);
    return gv * gl;
}

float3 fresnel_schlick(float cos_theta, float3 f0) {
    return f0 + (1.0 - f0) * pow(clamp(1.0 - cos_theta, 0.0, 1.0), 5.0);
}

float attenuation(Light light, float3 to_light) {
    float dist = length(to_light);
    float falloff = clamp(1.0 - pow(dist / light.params.x, 4.0), 0.0, 1.0);
    float result = falloff * falloff / (dist * dist + 0.01);
    if (light.position.w > 1.5) {
        float cd = dot(normalize(light.direction.xyz), -normalize(to_light));
        result *= smoothstep(light.params.y, light.params.z, cd);
    }
    return result;
}

/* 3x3 percentage-closer filter. */
float shadow_factor(float3 pos, float n_dot_l) {
    float4 clip = mul(scene.light_view_proj, float4(pos, 1.0));
    float3 ndc = clip.xyz / clip.w;
    float2 coord = ndc.xy * 0.5 + 0.5;
    if (ndc.z > 1.0 || ndc.z < 0.0) {
        return 1.0;
    }
    float bias = max(0.005 * (1.0 - n_dot_l), 0.0005);
    float lit = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            float2 offset = float2(float(x), float(y)) / 2048.0;
            float depth = shadow_tex.SampleLevel(samp, coord + offset, 0.0).r;
            lit += step(ndc.z - bias, depth);
        }
    }
    return lit / 9.0;
}

float3 shade(Light light, float3 pos, float3 n, float3 v, float3 albedo, float metallic, float roughness) {
    float3 l = -normalize(light.direction.xyz);
    float intensity = light.color.w;
    if (light.position.w > 0.5) {
        float3 to_light = light.position.xyz - pos;
        l = normalize(to_light);
        intensity *= attenuation(light, to_light);
    } else {
        intensity *= shadow_factor(pos, max(dot(n, l), 0.0));
    }
    float3 h = normalize(v + l);
    float n_dot_l = max(dot(n, l), 0.0);
    float n_dot_v = max(dot(n, v), 0.001);
    float3 f = fresnel_schlick(max(dot(h, v), 0.0), lerp(0.04, albedo, metallic));
    float d = distribution_ggx(max(dot(n, h), 0.0), roughness);
    float g = geometry_smith(n_dot_v, n_dot_l, roughness);
    float3 specular = f * (d * g / (4.0 * n_dot_v * n_dot_l + 0.0001));
    float3 kd = (1.0 - f) * (1.0 - metallic);
    return (kd * albedo / PI + specular) * light.color.rgb * intensity * n_dot_l;
}
//END

float3 tonemap_aces(float3 x) {
    float3 num = x * (2.51 * x + 0.03);
    float3 den = x * (2.43 * x + 0.59) + 0.14;
    return clamp(num / den, 0.0, 1.0);
}

float4 main(float3 world_pos : TEXCOORD0, float3 normal : TEXCOORD1, float4 tangent : TEXCOORD2, float2 uv : TEXCOORD3) : SV_Target {
    float4 base = material.base_color * albedo_tex.Sample(samp, uv);
    float3 orm = orm_tex.Sample(samp, uv).rgb;
    float3 tn = normal_tex.Sample(samp, uv).xyz * 2.0 - 1.0;
    if (base.a < material.alpha_cutoff) {
        discard;
    }
    float roughness = clamp(material.roughness * orm.g, 0.045, 1.0);
    float metallic = material.metallic * orm.b;
    float3 ng = normalize(normal);
    float3 t = normalize(tangent.xyz);
    float3x3 tbn = float3x3(t, cross(ng, t) * tangent.w, ng);
    float3 n = normalize(mul(float3(tn.xy * material.normal_scale, tn.z), tbn));
    float3 v = normalize(scene.camera_pos.xyz - world_pos);
    float3 color = 0.0;
    for (uint i = 0u; i < scene.light_count; i++) {
        color += shade(scene.lights[i], world_pos, n, v, base.rgb, metallic, roughness);
    }
    float n_dot_v = max(dot(n, v), 0.0);
    float3 f = fresnel_schlick(n_dot_v, lerp(0.04, base.rgb, metallic));
    float3 irradiance = env_tex.SampleLevel(samp, n, 8.0).rgb;
    float3 radiance = env_tex.SampleLevel(samp, reflect(-v, n), roughness * 8.0).rgb;
    float2 brdf = brdf_lut.SampleLevel(samp, float2(n_dot_v, roughness), 0.0).rg;
    color += (irradiance * base.rgb * (1.0 - metallic) + radiance * (f * brdf.x + brdf.y)) * orm.r;
    color += material.emissive.rgb;
    return float4(tonemap_aces(color * scene.exposure), base.a);
}
