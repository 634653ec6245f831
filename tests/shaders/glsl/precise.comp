//~ run: compute
//~ input 0: f32 [3, 4, 5]
//~ expect 0: f32 [17, 4, 5]
//~ count 2: NoContraction
#version 450
layout(binding = 0) buffer Data { float a, b, c; };

void main() {
    precise float result = a * b + c;
    a = result;
}
