// `struct Name` in a prototype announces the struct.
//~ run: compute
//~ input 0: i32 [1]
//~ expect 1: f32 [12]
#include "lib/results.hlsli"

float area(struct Size size, float scale);
struct Size { float width, height; };
float area(Size size, float scale) { return size.width * size.height * scale; }

[numthreads(1, 1, 1)]
void main() {
    Size size = { 2, 3 };
    put(area(size, 2));
}
