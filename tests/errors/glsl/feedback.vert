#version 450
layout(location = 0, xfb_offset = 0) out vec4 first;
layout(location = 1, xfb_offset = 8) out vec4 second;

void main() {}
