// A workgroup's extents and a constant have one id, which GLSL can declare only once.
//~ run: compute
//~ case: specialized
//~ specialize 0: u32 [2]
//~ expect 0: u32 [224, 225, 226, 227]
//~ case: defaults
//~ expect 0: u32 [811]
#version 450
layout(local_size_x_id = 0, local_size_y_id = 0) in;
layout(constant_id = 0) const int SIDE = 8;
layout(binding = 0) buffer Data { uint words[]; };
const uint AREA = gl_WorkGroupSize.x * gl_WorkGroupSize.y;

void main() {
    words[gl_LocalInvocationIndex] = SIDE * 100 + gl_WorkGroupSize.y * 10 + AREA + gl_LocalInvocationIndex;
}
