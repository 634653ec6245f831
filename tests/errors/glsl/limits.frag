// A default that glslang does not enforce gives a warning, and a limit that is set gives an error.
//~ limit max_push_constants_size: 256
#version 450
layout(location = 30) in vec4 many[4];
layout(push_constant) uniform Large { mat4 matrices[5]; };
layout(location = 0) out vec4 colour;
void main() { colour = matrices[4] * many[3]; }
