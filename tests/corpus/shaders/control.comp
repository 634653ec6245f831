#version 460
// Loops, switches and early exits.
#include "put.glsl"
int fall(int k) {
    int r = 0;
    switch (k) { case 0: r += 1; case 1: r += 10; break; default: r += 100; case 2: r += 1000; if (n[0].x > 1) break; case 5: case 6: return -r; }
    return r;
}
int search(int wanted) {
    for (int i = 0; i < 4; ++i) for (int j = 0; j < 4; j++) { if (j == i) continue; if (n[i][j] == wanted) return i * 4 + j; if (n[j][i] == 0) break; }
    return -1;
}
void early(inout int r, int k) { r = 1; if (k == 1) return; r = 2; do { if (k == 2) return; r++; } while (r < 5); }
void main() {
    for (int k = 0; k < 8; k++) put(fall(k));
    for (int k = 0; k < 4; k++) { int r = 0; early(r, k); put(ivec4(r, search(k), 0, 0)); }
    int sum = 0, i = 0;
    do { if (++i == n[1].x) continue; sum += i; } while (i < 5); put(sum);
    for (int a = 0, b = 9; a < b; a += 2, b--) { switch (a & 3) { case 0: continue; case 2: sum += b; break; } sum *= 2; } put(sum);
    while (bool more = i-- > n[1].y) sum += int(more) + i; put(sum);
    for (;;) { if (sum++ % 7 == 0) break; } put(sum);
    for (int k = 0; k < 3; k++) { int fresh = 0; fresh += k; sum += fresh; } put(sum);
    switch (uint(n[2].x)) { case 1u: { switch (n[2].y) { case 1: sum = 1; break; default: sum = 2; } sum += 10; } case 2u: sum += 100; } put(sum);
    if (n[3].x > 1) if (n[3].y > 1) sum = 5; else sum = 6; put(sum);
    int a = 1, b = 2; for (int k = 0; k < n[4].x; k++) { int t = a; a = b; b = t + b; } put(ivec4(a, b, 0, 0));
    do { switch (n[4].y) { case 1: continue; default: a++; } b++; } while (false); put(ivec4(a, b, 0, 0));
}
