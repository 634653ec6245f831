//~ run: compute
//~ option target: vulkan1.2
//~ skip opengl: it has no buffer addresses
//~ push: address [0]
//~ input 0: f32 [1, 2, 3, 0, 0]
//~ expect 0: f32 [1, 2, 3, 5] u32 [7]

struct Push { uint64_t address; };
[[vk::push_constant]] Push push;

[numthreads(1, 1, 1)]
void main() {
    float2 pair = vk::RawBufferLoad<float2>(push.address + 4);
    vk::RawBufferStore<float>(push.address + 12, pair.x + pair.y, 4);
    vk::RawBufferStore(push.address + 16, 7);
}
