//~ run: compute
//~ skip opengl: it has no separate samplers
//~ separate_texture 0[0]: r32f 2x2 f32 [1, 2, 3, 4]
//~ separate_texture 0[1]: r32f 2x2 f32 [5, 6, 7, 8]
//~ sampler 1:
//~ image 2: rg32f 2x1 f32 [1, 2, 3, 4]
//~ expect 2: f32 [1, 9, 13, 14]
//~ image 3: r32ui 1x1 u32 [5]
//~ expect 3: u32 [8]
//~ texels 4: r32ui u32 [41, 42]
//~ expect 5: f32 [2, 7, 4, 8, 3, 4, 2, 1, 2, 1, 42, 5]

Texture2D<float> layers[2] : register(t0);
SamplerState nearest : register(s1);
RWTexture2D<float2> pairs : register(u2);
RWTexture2D<uint> counts : register(u3);
Buffer<uint> texels : register(t4);
RWStructuredBuffer<float> results : register(u5);

float at(Texture2D<float> layer, SamplerState how, float2 uv) { return layer.SampleLevel(how, uv, 0); }

[numthreads(1, 1, 1)]
void main(uint2 id : SV_DispatchThreadID) {
    results[0] = at(layers[0], nearest, float2(0.75, 0.25));
    results[1] = at(layers[id.x + 1], nearest, float2(0.25, 0.75));
    Texture2D<float> first = layers[0];
    results[2] = first[uint2(1, 1)];
    results[3] = layers[1].Load(int3(0, 0, 0), int2(1, 1));
    float4 four = first.GatherRed(nearest, 0.5);
    for (int i = 0; i < 4; i++) results[4 + i] = four[i];
    float width, height, levels;
    first.GetDimensions(0, width, height, levels);
    results[8] = width;
    results[9] = levels;
    results[10] = texels[1];
    pairs[id].y = 9;
    pairs[uint2(1, 0)] += 10;
    InterlockedAdd(counts[id], 3, results[11]);
}
