struct Base { float a; };
union Either { float a; int b; };
static int digits = 0b12;
Texture2D misplaced : register(x1);

[numthreads(1, 1, 1)]
void main() {
    float a = 1
    float b = 2;
}
