// The same for SPIR-V 1.6, where glslang declares each extent twice.
#version 450
layout(local_size_x_id = 0, local_size_y_id = 0) in;
layout(constant_id = 0) const int SIDE = 8;
layout(binding = 0) buffer Data { uint words[]; };
const uint AREA = gl_WorkGroupSize.x * gl_WorkGroupSize.y;

void main() {
    words[gl_LocalInvocationIndex] = SIDE * 100 + gl_WorkGroupSize.y * 10 + AREA + gl_LocalInvocationIndex;
}
