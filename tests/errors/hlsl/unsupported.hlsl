struct Material { Texture2D albedo; };
static int2x2 whole;
[[vk::ext_instruction(1)]] float outside(float x);

[numthreads(1, 1, 1)]
void main() {
    Texture2D heaped = ResourceDescriptorHeap[0];
    uint word = vk::RawBufferLoad<uint>(0);
    float rough = noise(1.0);
}
