struct Mixed { Texture2D albedo; float gain; };
Mixed material;
cbuffer Constants { int2x2 whole; };
[[vk::ext_instruction(1)]] float outside(float x);
enum Kind { Plain };
int weight(int x) { return 1; }
int weight(Kind x) { return 2; }
struct Left { int a; };
struct Right { int b; };
struct Both : Left, Right {};
RWByteAddressBuffer words;

[numthreads(1, 1, 1)] [WaveSize(32)]
void main() {
    FeedbackTexture2D<0> feedback;
    uint word = vk::SpirvOpaque(0);
    float rough = noise(1.0);
    words.InterlockedAdd64(0, 1);
    float a, b;
    (true ? a : b) = 1;
    float Left = 2, less = (Left) - 1;
}
