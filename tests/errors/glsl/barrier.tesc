#version 450
layout(vertices = 3) out;

void main() {
    if (gl_InvocationID > 0) barrier();
    barrier();
    if (gl_InvocationID > 1) return;
    barrier();
}
