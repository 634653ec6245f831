// As in glslang, a variable that is passed as it is gets read after all the arguments.
//~ run: compute
//~ input 0: i32 [1]
//~ expect 1: i32 [22, 23, 34, 45, 65, 77, 78, 98]
#version 460
layout(binding = 0) buffer Given { int given; };
layout(binding = 1) buffer Results { int results[]; };

int next(inout int seed) { return ++seed; }
int pair(int a, int b) { return a * 10 + b; }
int constant_pair(const int a, int b) { return a * 10 + b; }
int float_pair(float a, int b) { return int(a) * 10 + b; }

void main() {
    int seed = given;
    results[0] = pair(seed, next(seed));
    results[1] = pair(seed + 0, next(seed));
    results[2] = constant_pair(seed, next(seed));
    results[3] = float_pair(seed, next(seed));
    results[4] = pair(seed, seed++);
    ivec2 v = ivec2(seed);
    results[5] = pair(v.y, 1 * (v.y += 1));
    results[6] = ivec2(v.y, next(v.y)).x * 10 + v.y;
    results[7] = pair(results[6], atomicExchange(results[6], 9) - 70);
    results[6] = 78;
#if 0xFFFFFFFF != -1 || (1 << 31) > 0
#error a condition has 32 bits
#endif
}
