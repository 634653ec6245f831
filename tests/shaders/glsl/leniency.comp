// What glslang takes though it is rare, or not quite right.
//~ option deny_warnings: off
//~ run: compute
//~ input 0: i32 [0, 1, 2, 3, 100]
//~ expect 1: i32 [50, 100, 4, 7, 6, 3, 1, 9]
#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) buffer Given { int given[]; } source;
layout(binding = 1) writeonly buffer Results { int results[]; };

// GLSL leaves falling edges undefined, and devices use the one formula.
const float HALF = smoothstep(1.0, 0.0, 0.5);
const vec2 SCALED = vec2(HALF, 2.0 * HALF) * 100.0;

int late[];
void fill() { late[1] = 7; }
int late[4];

void main() {
    results[0] = int(round(SCALED.x));
    results[1] = int(round(SCALED.y));
    results[2] = late.length();
    fill();
    results[3] = late[source.given[1]];
    results[4] = late[1] - 1;
    results[5] = nonuniformEXT(source).given[nonuniformEXT(source.given[3])];
    float half_of_three = abs(uint(source.given[3])) / 2;
    results[6] = int(half_of_three == 1.5);
    results[7] = 4;
    results[7] += 5;
}
