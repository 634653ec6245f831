// A ring of two nodes, walked and written through `vk::BufferPointer`.
//~ run: compute
//~ option target: vulkan1.2
//~ skip opengl: it has no buffer addresses
//~ push: address [0] address [2]
//~ input 0: f32 [1, 2, 3, 4] u32 [5, 0] address [1]
//~ input 1: f32 [10, 20, 30, 40] u32 [6, 0] address [0]
//~ input 2: f32 [0; 6]
//~ expect 1: f32 [10, 20, 31, 40] u32 [8, 0] u64 [_]
//~ expect 2: f32 [55, 2, 32, 40, 20, 1]

typedef struct Node Link;
typedef vk::BufferPointer<Link> Pointer;
struct Base { float2x2 weights; };
struct Node : Base {
    uint count;
    [[vk::aliased_pointer]] Pointer next;
    float corners() { return weights._11 + weights._22; }
};
struct Results { float values[6]; };
struct Push { Pointer first; uint64_t results; };
[[vk::push_constant]] Push push;

void add_one(inout float x) { x++; }

[numthreads(1, 1, 1)]
void main() {
    vk::BufferPointer<Results, 4> results = vk::BufferPointer<Results, 4>(push.results);
    Pointer last(push.first);
    Pointer at = last;
    do {
        results.Get().values[0] += at.Get().corners();
        last = at;
        at = at.Get().next;
    } while ((uint64_t)at != (uint64_t)push.first);
    add_one(last.Get().weights._12);
    InterlockedAdd(last.Get().count, 2);
    results.Get().values[1] = vk::static_pointer_cast<Base>(push.first).Get().weights._21;
    results.Get().values[2] = sizeof(Node);
    results.Get().values[3] = vk::reinterpret_pointer_cast<float4, 4>(last).Get().w;
    Node loaded = vk::RawBufferLoad<Node>((uint64_t)push.first);
    results.Get().values[4] = loaded.next.Get().weights._21;
    results.Get().values[5] = (uint64_t)Pointer(push.results) == push.results;
}
