static const uint BITS = 4;
struct Packed { uint low : BITS; uint high : (32 - BITS); };
RasterizerState wire { FillMode = WIREFRAME; };
technique11 Main { pass {} }

[numthreads(1, 1, 1)]
void main() {}
