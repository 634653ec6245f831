//~ run: compute
//~ input 0: i32 [0, 1, 2, 3, 7]
//~ expect 1: i32 [1, 2, 3, 2, 4, 5, 7, 20]
#version 460
layout(binding = 0) buffer Given { int given[]; };
layout(binding = 1) buffer Results { int results[]; };
int count = 0;
void put(int value) { results[count++] = value; }

int pick(int x) { return 1; }
int pick(float x) { return 2; }
int pick(double x) { return 3; }
int pick(vec2 x) { return 4; }
int pick(float x[2]) { return 5; }
int later(int);
int never_defined();
int never_called() { return never_defined(); }
int max(int a, int b, int c) { return max(max(a, b), c); }

void main() {
    put(pick(given[0]));
    put(pick(1.0));
    put(pick(1.0lf));
    put(pick(1u));
    put(pick(ivec2(1)));
    put(pick(float[](1, 2)));
    put(max(given[1], given[4], given[2]));
    put(later(given[2]));
}

int later(int x) { return x * 10; }
