#version 450
#define LUMA(c) dot(c, vec3(0.2, 0.7, 0.1))
layout(location = 0) in vec2 uv;
layout(location = 0) out float luma;

void main() { luma = LUMA(uv); }
