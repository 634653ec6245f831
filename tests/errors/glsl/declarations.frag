#version 450
struct Light { flat vec3 color; };
layout(constant_id = 0) uniform float not_constant;
layout(binding = 0) uniform Block { layout(binding = 1) float x; in float y; };
layout(location = 0) in vec2 uv = vec2(0);
out vec3 gl_FragDepth;
layout(locaton = 1) out vec4 color;
out float result();
void both(const out float x) {}

void main() {}
