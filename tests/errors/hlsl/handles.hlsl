struct Map { Texture2D image; };
StructuredBuffer<Map> maps;
Texture2D first, second;
struct Bits { float part : 3; uint wide : 33; };

void replace(inout Texture2D image) { image = second; }

[numthreads(1, 1, 1)]
void main() {
    replace(first);
    SamplerState how = ResourceDescriptorHeap[0];
    _Static_assert(sizeof(float3) == 16, "it has no padding");
}
