// Pixels of one quad choose different textures, and each still gets its level from the whole quad.
//~ run: draw
//~ skip opengl: it has no separate samplers
//~ color 0: rgba32f 2x1
//~ separate_texture 0: r32f 2x2 levels=2 f32 [1, 1, 1, 1, 2]
//~ separate_texture 1: r32f 2x2 levels=2 f32 [3, 3, 3, 3, 4]
//~ sampler 2:
//~ expect color 0: f32 [2, 2, 4, 1, 4, 2, 4, 1]
//~ lacks optimized: OpSwitch

Texture2D<float> left : register(t0), right : register(t1);
SamplerState nearest : register(s2);

struct Map {
    Texture2D<float> image;
    SamplerState how;
    float at(float2 uv) { return image.Sample(how, uv); }
};

[shader("pixel")]
float4 pixel(float4 position : SV_Position) : SV_Target {
    Texture2D<float> chosen = left;
    if (position.x > 1) chosen = right;
    Map first = { left, nearest }, second = { right, nearest };
    return float4(chosen.Sample(nearest, position.xy), first.at(position.xy), second.at(position.xy), 1);
}
