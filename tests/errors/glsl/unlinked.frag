#version 330
in vec2 uv;
out vec4 color;

void main() { color = uv.xyxy; }
