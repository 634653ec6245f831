#version 450
const uint EARLY = gl_WorkGroupSize.x;
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { readonly int given; writeonly int result; } data;
layout(binding = 1) uniform atomic_uint counter;
shared Block { int inside; };
shared int outside;

void main() {
    data.given = data.result;
    atomicCounterIncrement(data.result);
    int sum = 1 ^^ 2;
    int count = 0;
    count += 1u;
    for (int i = 0; i < 2; i++) { int i; }
    int rows[1][2] = { {} };
    debugPrintfEXT("\x25\146", count);
}
