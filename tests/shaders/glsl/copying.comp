//~ run: compute
//~ input 0: i32 [0, 1, 2, 3, 7]
//~ expect 1: i32 [2, 1, 5, 11, 1, 9, 4, 3, 1, 12, 105, 7]
#version 460
layout(binding = 0) buffer Given { int given[]; };
layout(binding = 1) buffer Results { int results[]; };
int count = 0;
void put(int value) { results[count++] = value; }

int total = 0;
void swap(inout int a, inout int b) { int old = a; a = b; b = old; }
void both(out int a, out int b) { a = 4; b = 5; }
void add(inout int a, int b) { a += 10; b += 100; }
void nine(out int a) { a = 9; }
void flip(inout ivec2 v) { v = v.yx; }
// The copy back overwrites what the function does to the global itself.
void shadow(inout int a) { total = 50; a += 1; }
int pair(int a, int b) { return a * 10 + b; }
int bump() { total = 100; return 5; }
void seven(out int a) { a = given[4]; }

void main() {
    int a = given[1], b = given[2], i = 0;
    swap(a, b);
    put(a); put(b);
    both(a, a);
    put(a);
    add(b, b);
    put(b);
    int list[2] = { 0, 0 };
    nine(list[i++]);
    put(i); put(list[0]);
    ivec3 v = ivec3(3, 0, 4);
    flip(v.xz);
    put(v.x); put(v.z);
    shadow(total);
    put(total);
    put(pair(i++, i++));
    total += bump();
    put(total);
    float converted;
    seven(converted);
    put(int(converted));
}
