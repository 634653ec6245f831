#version 460
// Inputs and outputs that take several locations, or part of one.
struct Light { vec3 color; float power[2]; };
layout(location = 0) in mat3x4 bones;
layout(location = 3) in ivec2 ids[2];
layout(location = 5, component = 2) in vec2 high;
layout(location = 5) in float low;
layout(location = 0) out Light light;
layout(location = 3) out Block { mat2 turn; layout(location = 8) flat int id; vec2 after; } block;
layout(location = 6, component = 1) out vec3 rest;
layout(location = 6) out float first;
layout(push_constant) uniform Push { layout(offset = 16) vec3 shift; float scale; };
out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; };
void lift(inout float value) { value += scale; }
void main() {
    light = Light(shift, float[](low, high.y)); lift(light.power[ids[0].x & 1]);
    block.turn = mat2(bones); block.turn[1].x = gl_VertexIndex; block.id = ids[1].y + gl_InstanceIndex; block.after = block.turn[1];
    rest = bones[ids[0].y % 3].wzy; first = rest.x + high.x;
    gl_Position = bones * shift; gl_Position.y = -gl_Position.y;
    for (int i = 0; i < gl_ClipDistance.length(); i++) gl_ClipDistance[i] = gl_Position[i];
}
