// glslang lets an assignment write through a `readonly` reference.
//~ option deny_warnings: off
//~ skip opengl: it has no buffer references
//~ run: compute
//~ push: address [1]
//~ input 1: i32 [5, 0]
//~ expect 1: i32 [6, 11]
#version 460
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) readonly buffer Pair { int first, second; };
layout(push_constant) uniform Push { Pair pair; };

void main() {
    int before = pair.first;
    pair.first++;
    pair.second = before + pair.first;
}
