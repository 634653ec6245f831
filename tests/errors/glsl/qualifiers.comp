#version 450
layout(binding = 0) uniform Twice { int a; };
layout(binding = 1) uniform Twice { int b; };
layout(binding = 2) buffer Twice { int c; };
layout(binding = 3, r32f) uniform readonly image2D source[2];
struct Light { highp bool is_on; };
mediump Light light;

float first(image2D image) { return imageLoad(image, ivec2(0)).x; }
void main() { c = int(first(source[1])); }
