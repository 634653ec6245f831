// Resources in variables, structs and results, chosen when the shader runs.
//~ run: compute
//~ skip opengl: it has no separate samplers
//~ input 0: i32 [1, 0]
//~ separate_texture 2: r32f 1x1 f32 [10]
//~ separate_texture 3[0]: r32f 1x1 f32 [20]
//~ separate_texture 3[1]: r32f 1x1 f32 [30]
//~ sampler 4:
//~ input 5: u32 [1, 2]
//~ expect 5: u32 [1, 9]
//~ input 6: u32 [3, 4]
//~ expect 6: u32 [8, 40]
//~ separate_texture 7: r32f 1x1 f32 [50]
//~ sampler 8:
//~ separate_texture 9: r32f 1x1 f32 [20]
#include "lib/results.hlsli"

Texture2D<float> single : register(t2), other : register(t9);
Texture2D<float> several[2] : register(t3);
SamplerState nearest : register(s4);
RWStructuredBuffer<uint> first : register(u5), second : register(u6);

struct Map {
    Texture2D<float> image;
    SamplerState how;
    float at(float2 uv) { return image.SampleLevel(how, uv, 0); }
};
struct Material { Map map; float gain; };
Map bound : register(t7);
static Texture2D<float> current;

struct Cursor { RWStructuredBuffer<uint> words; uint at; };
Cursor cursor(RWStructuredBuffer<uint> words, uint at) {
    Cursor made;
    made.words = words;
    made.at = at;
    return made;
}

Texture2D<float> pick(int which) {
    if (which == 0) return single;
    return several[which];
}

float replaced(Texture2D<float> image, bool is_replaced) {
    if (is_replaced) image = single;
    return image.SampleLevel(nearest, 0, 0);
}

void find(out Texture2D<float> image) { image = other; }

[numthreads(1, 1, 1)]
void main() {
    Material material = { single, nearest, 2 };
    put(material.map.at(0) * material.gain);      //~ expect 1: f32 [20]
    material.map.image = pick(given[0]);
    put(material.map.at(0));                      //~ expect 1: f32 [30]
    put(bound.at(0));                             //~ expect 1: f32 [50]
    put(pick(given[1]).Gather(nearest, 0).x);     //~ expect 1: f32 [10]
    put((given[0] ? other : single).mips[0][uint2(0, 0)]);  //~ expect 1: f32 [20]
    put(replaced(several[1], given[0]));          //~ expect 1: f32 [10]
    put(replaced(several[1], given[1]));          //~ expect 1: f32 [30]
    find(current);
    Texture2D<float> copy = current, list[2] = { single, current };
    current = single;
    put(copy.Load(0) + list[given[1]].Load(0));   //~ expect 1: f32 [30]

    cursor(first, 0).words[1] += 7;
    Cursor chosen = cursor(given[0] ? second : first, 1);
    chosen.words[chosen.at] *= 10;
    uint before;
    InterlockedAdd(chosen.words[0], 5, before);
    put(before);                                  //~ expect 1: f32 [3]
}
