#version 460
// The preprocessor, constants and arrays.
#include "put.glsl"
#define JOIN(a, b) a ## b
#define TWICE(f, x) f(f(x))
#define SQUARE(x) x * x
#define LATER (1 + EARLIER)
#define EARLIER 4
#define CALL SQUARE
#define NOTHING()
#if defined LATER && LATER * 2 == 10 && !defined(NEVER) && (-1 >> 1) < 0 && 7 / 2 == 3
const int CHOSEN = 1;
#elif 1 / 1
const int CHOSEN = 2;
#endif
layout(constant_id = 0) const int COUNT = 3;
layout(constant_id = 1) const float GAIN = 1.5;
layout(constant_id = 2) const bool ON = true;
const int MORE = ON ? COUNT * 2 + 1 : 1;
const float TABLE[][2] = { { sin(1.0), pow(2.0, 0.5) }, float[](radians(45.0), length(vec2(3, 4))), { exp2(-1.5), atan(-1.0, -2.0) } };
struct Item { vec2 at; int ids[2]; } items[2] = { Item(vec2(1), int[](2, 3)), { { 4, 5 }, { 6, 7 } } };
float scaled = f[0].x * GAIN;
float sum(float[2] values[3]) { values[0][0] = 1; return values[0][0] + values[n[0].x % 3][1]; }
void main() {
    int JOIN(val, ue) = 3 NOTHING(); put(TWICE(SQUARE, value + 1)); put(CALL(LATER)); put(ivec4(CHOSEN, __LINE__, __VERSION__, 0));
#line 100
    put(__LINE__);
    int sized[MORE]; for (int i = 0; i < sized.length(); i++) sized[i] = i * COUNT; put(sized[MORE - 1 - n[0].y]);
    put(sum(TABLE)); put(TABLE[n[0].z % 3][n[0].w & 1]); put(ivec4(TABLE.length(), TABLE[0].length(), items[1].ids.length(), 0));
    items[n[1].x & 1].ids[n[1].y & 1] += 10; put(ivec4(items[0].ids[0], items[0].ids[1], items[1].ids[0], items[1].ids[1])); put(scaled);
    const vec3 N = normalize(cross(vec3(1, 2, 3), vec3(-1, 0, 2))); put(reflect(N, vec3(0, 1, 0))); put(refract(N, vec3(0, 1, 0), 0.5));
    put(faceforward(f[1].xyz, f[2].xyz, N)); put(not(lessThan(f[3], f[4]))); put(mix(f[3], f[4], greaterThanEqual(n[2], n[3])));
    const float local = f[5].x * 2; put(local); put(uvec4(gl_WorkGroupSize, gl_NumWorkGroups.x));
}
