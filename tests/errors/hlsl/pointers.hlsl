struct Never;
struct Itself { Itself inside; };
struct Image { Texture2D texture; };
static vk::BufferPointer<float4x4> turn;
static vk::BufferPointer<Image> image;
static vk::BufferPointer<3> number;

[numthreads(1, 1, 1)]
void main() {
    Never never;
    vk::BufferPointer<float> first = 0, second = vk::BufferPointer<float>(0);
    second + 1;
}
