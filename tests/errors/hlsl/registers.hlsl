cbuffer Settings : register(b0) { float scale; };
RWStructuredBuffer<float> results : register(u0);
Texture2D color : register(t1);
SamplerState how : register(s1);

[numthreads(1, 1, 1)]
void main() { results[0] = scale * color.SampleLevel(how, 0, 0).r; }
