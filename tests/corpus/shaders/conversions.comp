#version 460
// Conversions, constructors and integer arithmetic, at run time and folded.
#include "put.glsl"
int pick(float x) { return 1; } int pick(uint x) { return 2; } int pick(double x) { return 3; } int pick(vec2 x) { return 4; }
#define ARITHMETIC(i, u, x) \
    put(i / 2); put(-i / 2); put(i >> 1); put(u >> 1); put(i >> u % 3u); put(i + u); put(i < u); put(i / u); put(u % 5); \
    put(~i); put(-u); put(i * x); put(int(x)); put(int(-x)); put(uint(abs(x))); put(bool(x)); put(float(u)); put(float(uint(i))); \
    put(ivec4(i) << ivec4(0, 1, 2, 3)); put(7 - uvec4(u)); put(ivec4(x, true, u, i)); put(mod(x, -0.75)); put(mod(-x, 2.0)); \
    put(abs(i)); put(sign(i)); put(min(i, u)); put(clamp(i, -2, 2)); put(max(x, i)); put(findMSB(i)); put(findLSB(u)); put(bitCount(i)); \
    put(bitfieldExtract(i, 1, 3)); put(bitfieldExtract(u, 1, 3)); put(bitfieldInsert(i, 5, 4, 3)); put(bitfieldReverse(u)); \
    put(roundEven(x)); put(fract(-x)); put(trunc(-x)); put(step(1, x)); put(smoothstep(0, 4, x)); put(mix(i, 9, x > 1.0)); put(true ? i : x);
void main() {
    int i = n[0].x - 7; uint u = n[0].y + 6; float x = f[0].x + 2.5;
    ARITHMETIC(i, u, x)
    const int I = -7; const uint U = 6u; const float X = 2.5;
    ARITHMETIC(I, U, X)
    put(ivec4(pick(u), pick(x), pick(1.0lf), pick(ivec2(1)))); put(ivec4(010, 0x1F, 0xFFFFFFFF, -2147483648));
    put(vec4(1e2, .5, 5., 1.5e-1f)); put(1 / 2 * x); put(float(f[1])); put(vec3(f[1].w, f[2])); put(x.xxx); put(bvec4(n[1] - 1));
    uint carry, high, low; put(uaddCarry(0xFFFFFFFFu, u, carry)); put(carry); put(usubBorrow(1u, u, carry)); put(carry);
    umulExtended(0xF0000001u, u, high, low); put(uvec4(high, low, 0, 0)); int e; put(frexp(x, e)); put(ldexp(x, e));
    put(uvec4(packUnorm4x8(f[3]), packSnorm2x16(f[3].xy), packHalf2x16(vec2(1.5, -2)), packSnorm4x8(vec4(-1, .25, 2, 0))));
    put(unpackSnorm4x8(0x80FF7F01u)); put(unpackHalf2x16(0xC0003E00u + u)); put(floatBitsToInt(x) >> 20);
    put(ivec4(1 + 2 << 3 & 28 | 1 ^ 3, (i & 3) == 3 ? 1 : 0, 0, 0));
}
