#version 330 core
uniform float scale;
out float first;
out Shared { vec2 second; } passed;
out float third;

void main() {
    first = 1.0 * scale;
    passed.second = vec2(2, 3);
    third = 4.0;
    gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0, 1);
}
