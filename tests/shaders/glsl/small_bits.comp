//~ skip opengl: it has no 8-bit integers
//~ run: compute
//~ input 0: i32 [100, -2]
//~ expect 1: i32 [6, 2, 15]
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Given { int given[]; };
layout(binding = 1) buffer Results { int results[]; };

void main() {
    int8_t highest = findMSB(int8_t(given[0]));
    i8vec2 lowest = findLSB(u8vec2(given[0]));
    int16_t count = bitCount(int16_t(given[1]));
    results[0] = highest;
    results[1] = lowest.y;
    results[2] = count;
}
