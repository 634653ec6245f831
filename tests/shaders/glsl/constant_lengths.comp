// The length of a part of a variable is a constant, also outside functions.
//~ run: compute
//~ input 0: i32 [0, 0, 0, 0, 0, 0, 0, 0]
//~ expect 1: i32 [2, 3, 7, 4]
#version 460
struct Row { int cells[3]; };
layout(binding = 0) buffer Given { Row rows[2]; ivec2 pair; } given;
layout(binding = 1) buffer Results { int results[4]; };

const int ROWS = given.rows.length(), CELLS = given.rows[1].cells.length();
shared int scratch[results.length() + CELLS];

void main() {
    results = int[](ROWS, CELLS, scratch.length(), results.length() + given.pair.x);
}
