// All `shared` blocks are views of the same memory.
//~ skip opengl: it has no `shared` blocks
//~ skip glsl: fgt does not write them as GLSL
//~ run: compute
//~ input 0: u32 [7]
//~ expect 1: u32 [7, 0x40000000, 9, 2]
#version 450
#extension GL_EXT_shared_memory_block : require
layout(binding = 0) buffer Given { uint given; };
layout(binding = 1) buffer Results { uint results[]; };
shared Words { uint words[8]; };
layout(std140) shared Parts { uint first; float scale[1]; } parts;

void main() {
    words[0] = 1;
    parts.first = given;
    results[0] = words[0];
    parts.scale[0] = 2.0;
    results[1] = words[4];
    words[0] = 9;
    results[2] = parts.first;
    results[3] = uint(parts.scale[0]);
}
