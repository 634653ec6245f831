struct Base { float a; };
struct Derived : Base { float b; };
struct Bits { uint low : 4; };
Texture2D misplaced : register(x1);

[numthreads(1, 1, 1)]
void main() {
    float a = 1
    float b = 2;
}
