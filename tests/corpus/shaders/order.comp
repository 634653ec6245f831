#version 460
// The order of side effects, and how arguments are copied.
#include "put.glsl"
int counter = 1;
int bump() { return counter *= 3; }
void swap(inout int a, inout int b) { int t = a; a = b; b = t; }
void both(out int a, out int b) { a = 1; b = 2; }
int spoil(int a) { a += 5; return a; }
int sees(inout int a) { a += 10; return counter; }
void turn(inout vec2 v) { v = vec2(-v.y, v.x); }
struct Pair { int a[3]; vec2 v; };
Pair make(int k) { return Pair(int[](k, k + 1, k + 2), f[0].xy); }
int[3] three() { return int[3](bump(), bump(), bump()); }
void main() {
    int i = n[0].x, a[5] = { 1, 2, 3, 4, 5 };
    put(counter + bump()); put(bump() - counter); put(ivec4(bump(), counter, bump(), counter));
    a[i++] += 7; put(i); put(ivec4(a[0], a[1], a[2], a[3]));
    i = 0; a[i++]++; ++a[++i]; put(ivec4(a[0], a[1], a[2], i));
    i = 1; swap(a[i++], a[3]); put(ivec4(a[1], a[2], a[3], i));
    i = 1; swap(i, a[i]); put(ivec4(i, a[1], a[2], a[3]));
    put(spoil(i) + i); put(sees(counter)); put(counter);
    put(n[0].y > 1 && bump() > 0); put(n[0].z > 1 || bump() < 0); put(n[0].w > 1 ^^ bump() > 0); put(counter);
    put(n[1].x > 1 ? bump() : -bump()); put(counter);
    put((i = 3, i += 2, i * 2)); int j, k; j = k = i -= 1; put(ivec4(i, j, k, 0));
    vec4 v = f[1]; turn(v.zx); put(v); v.wzy.xz = f[2].xy; put(v); v.yx = v.xy; put(v); v.zw *= v.wz; put(v);
    v[n[1].y] += 2.0; put(v); v.wzyx[n[1].z] = 9.0; put(v); put(v.zyxw[n[1].w]); put(v.xy++); put(--v.zw);
    put(make(n[2].x).a[n[2].y % 3]); put(three()[n[2].z % 3]); put(make(1) == make(n[2].w)); put(three().length());
    float x, y; both(j, k); put(ivec4(j, k, 0, 0)); y = modf(f[3].x * 7.0, x); put(vec2(x, y));
    Pair p = make(2), q = p; q.a[1] = 9; put(p != q); p = n[3].x > 1 ? p : q; put(p.a[1]);
    i = 2; put(i + (i = 5)); i = 2; put(i++ + i); i = 2; put((i += 1) * (i += 1));
    int shadow = 3; { int shadow = shadow + 1; put(shadow); } put(shadow);
}
