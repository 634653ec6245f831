// The size of a block is the step of a reference to it, which is a constant.
//~ run: compute
//~ expect 0: i32 [16, 48, 7, 19]
//~ lacks: PhysicalStorageBufferAddresses
#version 450
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(buffer_reference, buffer_reference_align = 8) buffer Node { int key, left, right; };
layout(binding = 0) buffer Results { int results[]; };
#define SIZE_OF(T) int(uint64_t(T(uint64_t(0)) + 1))
const Node THIRD = Node(uint64_t(16)) + 2;
int bytes[SIZE_OF(Node)];

void main() {
    results[0] = bytes.length();
    results[1] = int(uint64_t(THIRD));
    results[2] = int(uvec2(false ? THIRD : Node(uvec2(7, 0))).x);
    int more[SIZE_OF(Node) + 3];
    results[3] = more.length();
}
