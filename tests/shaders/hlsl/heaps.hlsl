//~ run: compute
//~ skip opengl: it has no separate samplers
//~ input 0: i32 [1, 0]
//~ separate_texture 2[0]: r32f 1x1 f32 [10]
//~ separate_texture 2[1]: r32f 1x1 f32 [20]
//~ sampler 3[0]:
//~ expect 1: f32 [20, 10, 20]
#include "lib/results.hlsli"

float first_texel(Texture2D<float> image) { return image.Load(0); }
Texture2D<float> at(uint index) { return ResourceDescriptorHeap[NonUniformResourceIndex(index)]; }

[numthreads(1, 1, 1)]
void main() {
    Texture2D<float> image = ResourceDescriptorHeap[given[0]];
    put(image.SampleLevel(SamplerDescriptorHeap[given[1]], 0, 0));
    put(first_texel(ResourceDescriptorHeap[0]));
    put(at(given[0]).Load(0));
}
