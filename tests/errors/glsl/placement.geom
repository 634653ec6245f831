#version 450
layout(triangles, max_vertices = 3) in;
layout(triangles) in;
layout(invocations = 2, location = 0) in float mixed[];
layout(location = 1) in float few[2];
layout(binding = 0, offset = 0) uniform Whole { float a; };
layout(binding = 1) uniform Members { layout(std140) float b; flat float c; };
layout(binding = 2) uniform;
layout(xfb_offset = 0, location = 0) out float captured[];
out gl_PerVertex { vec4 gl_Position; float mine; };
out gl_Mine { vec4 gl_Position; };
uniform int gl_InvocationID;
float plain;
invariant plain;
layout(constant_id = 0) const int FIRST = 1;
layout(constant_id = 0) const int SECOND = 2;
struct Open { int items[]; };
void main() {}
