#version 450
struct Lamp { vec2 at; int count; };
uniform float unset;
uniform Lamp lamps[2] = { { vec2(1, -2), 3 }, { vec2(0), 4 } };
uniform mat2 turn = mat2(1, 2, 3, 4);
uniform bool is_on = true;
uniform Lamp spares[2];
buffer Sum { float sum; };

void main() { sum = is_on ? lamps[1].at.x * turn[0][1] : unset + spares[0].count; }
