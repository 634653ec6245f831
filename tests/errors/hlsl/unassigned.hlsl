RWStructuredBuffer<float4> results;

[numthreads(1, 1, 1)]
void main() {
    Texture2D image;
    results[0] = image.Load(0);
}
