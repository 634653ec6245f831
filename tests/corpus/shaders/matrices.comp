#version 460
// Matrices of every shape, in expressions and under each layout.
#extension GL_EXT_scalar_block_layout : require
#include "put.glsl"
struct Inner { vec3 v; mat2x3 m; float a[2]; bool b; };
layout(binding = 2, std140, row_major) uniform Rows { mat3x2 m; layout(column_major) mat2x4 c; Inner inner[2]; bvec3 flags; } rows;
layout(binding = 3, std430) buffer Columns { Inner inner; layout(row_major) mat4x3 r[2]; layout(offset = 256, align = 32) float last; vec3 open[]; } columns;
layout(binding = 4, scalar) buffer Packed { float x; Inner inner[2]; mat3 m; } tight;
void show(mat4 m) { put(m[0]); put(m[1]); put(m[2]); put(m[3]); }
void main() {
    mat3 a = mat3(f[0].xyz, f[1].xyz, f[2].xyz) + mat3(3); mat2x3 b = mat2x3(f[3], f[4].xy); mat3x2 c = rows.m;
    show(mat4(a * b)); show(mat4(c * b)); show(mat4(b * c)); show(mat4(mat2(f[5]))); show(mat4(transpose(b))); show(mat4(inverse(a)));
    put(f[6].xyz * b); put(b * f[6].xy); put(determinant(a)); show(mat4(outerProduct(f[7].xyz, f[8].xy)));
    show(mat4(2.0 - a)); show(mat4(1.0 / (a + 5.0))); show(mat4(matrixCompMult(-b, b) / 2)); a *= a; a++; show(mat4(a));
    vec3 v = f[9].xyz; v *= a; put(v); put(vec4(mat2(a))); put(a == a + 0.0); put(b != mat2x3(1)); put(b.length() * 10 + b[0].length());
    a[n[0].x % 3][n[0].y % 3] = 7; a[1].zx = f[10].xy; show(mat4(a)); put(rows.m[n[0].z % 3]); put(rows.c * f[11].xy);
    const mat2x3 K = mat2x3(1, 2, 3, 4, 5, 6); show(mat4(K * transpose(K))); put(vec3(1, 2, 3) * K); show(mat4(inverse(mat2(K))));
    Inner copy = rows.inner[n[1].x & 1]; copy.m[1].y += 1; copy.b = !copy.b; columns.inner = copy; tight.inner = Inner[](copy, copy);
    columns.r[1][n[1].y] = f[12].xyz; columns.r[0][2].y = 5; tight.m = mat3(columns.r[1]); columns.last = columns.open.length();
    put(bvec4(rows.flags, rows.inner[0] == rows.inner[1]));
}
