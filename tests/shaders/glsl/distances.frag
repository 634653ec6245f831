// Clip distances with a declared length can be copied whole.
//~ run: draw clip_planes=2
//~ color 0: rgba32f 2x1
//~ expect color 0: f32 [0, 0, 0, 0, 3, 0.5, 0, 1] within=1e-3
#version 450
layout(location = 0) in vec2 kept;
layout(location = 0) out vec4 color;

void main() { color = vec4(kept, 0, 1); }
