//~ run: compute
//~ input 0: i32 [0, 1, 2, 3, 7]
//~ expect 1: i32 [35, 1, 3, 25, 5, 10, 1, 0, 1, 1, 1]
//~ contains: OpSMod
#version 460
layout(binding = 0) buffer Given { int given[]; };
layout(binding = 1) buffer Results { int results[]; };
int count = 0;
void put(int value) { results[count++] = value; }

void main() {
    int one = given[1], seven = given[4];
    float halved = seven / 2.0;
    put(int(halved * 10));
    put(int(-one > 0u));
    put(seven / 2);
    // The arms of ?: are converted inside their branches.
    put(int(10 * (one > 1 ? seven : 2.5)));
    put(int(one == 1 ? 5 : halved));
    put(int(one == 0 ? 1u : one == 1 ? 10 : halved));
    put(seven % 3);
    put(int(vec2(one) != ivec2(1)));
    // A literal that becomes a double keeps all its digits.
    double tenth = 0.1;
    put(int(tenth * one == 0.1lf));
    put(int(dvec2(1.0 / 3.0).y * one == 1.0lf / 3.0lf));
    put(int(double(one) * 0.1 == 0.1lf));
}
