#version 450
layout(binding = 0) readonly buffer Given { int given[]; };

void change(const int x) { x = 1; }

void main() {
    int whole = 1.5;
    if (given[0]) {}
    const int fixed_value = given[0];
    fixed_value++;
    given[0] = 1;
    switch (given[1]) { case 1: case 1: break; }
    float f = 1.0 % 2.0;
    bitCount(1.0);
    continue;
}
