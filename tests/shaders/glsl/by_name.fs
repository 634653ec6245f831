//~ run: draw
//~ uniform 0: f32 [10, _, _, _, 100, _, _, _]
//~ texture 1: r32f 1x1 f32 [7]
//~ expect color 0: f32 [10, 3, 4, 710] within=1e-5
#version 330 core
// Everything is in another order than in the vertex shader.
struct Material { sampler2D map; float gain; };
uniform Material material;
uniform float scale;
in float third;
in Shared { vec2 second; } taken;
in float first;
out vec4 color;

float shade(Material m) { return texture(m.map, vec2(0.5)).r * m.gain; }

void main() { color = vec4(first, taken.second.y, third, shade(material) + scale); }
