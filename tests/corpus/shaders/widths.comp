#version 460
// Numbers of 8, 16 and 64 bits, and buffer references.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#include "put.glsl"
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Node { vec3 at; int id; };
layout(buffer_reference) buffer List { Node first; int16_t values[]; };
layout(binding = 2) buffer Small { i8vec4 bytes; u16vec2 shorts; f16vec4 halves; int64_t wide; double precise_value; List list; };
void main() {
    int8_t a = bytes.x - int8_t(100); uint8_t b = uint8_t(200 + n[0].x); int16_t c = -300s; uint64_t big = 0x123456789ABCDEFul + n[0].y;
    put(int(a + a)); put(a + 0); put(uint(b + b)); put(b + 100); put(int(a + c)); put(uint(a)); put(int(b >> 1)); put(int(a >> 1)); put(a < b);
    put(uvec4(unpack32(big), unpack32(big * big))); put(int(big >> 40)); put(int(-wide / 2l)); put(float(big)); put(wide - 5 < 0); put(big > -1);
    put(uvec4(unpack8(0x01020304u + n[0].z))); put(pack32(shorts)); put(ivec4(bytes * bytes - int8_t(3)));
    put(vec4(halves * 2.0hf)); put(halves.x * 3.0); put(float(dot(halves, halves))); halves.yz += f16vec2(f[0]);
    const double THIRD = 0.333333333333333333; double d = precise_value + 1e-12lf; put(float((d - precise_value) * 1e12)); put(float((THIRD * 3.0lf - 1.0lf) * 1e9));
    bytes.yw = i8vec2(a, b); shorts++; wide <<= 33;
    Node node = list.first; node.id += 5; (node + 1).at = node.at * 2; put(node[1].at); put(int(uint64_t(node + 2) - uint64_t(node)));
    list.values[n[1].x] -= c; put(Node(uvec2(node)).id);
}
