// An array with `[]` takes its length from a later declaration, or from its constant indices.
//~ run: compute
//~ input 0: i32 [2]
//~ expect 1: i32 [5, 3, 10, 9, 8, 21]
#version 450
layout(binding = 0) buffer Given { int row; };
layout(binding = 1) buffer Results { int results[]; };
const int LAST = 3;
int spread[];

int corner(int grid[5][2]) { return grid[row][1]; }

void main() {
    int grid[][2];
    grid[2][1] = 3;
    int grid[5][2];
    results[0] = grid.length();
    results[1] = corner(grid);

    const int FIRST = LAST - 3;
    spread[LAST + 1] = 10;
    spread[FIRST] = 9;
    results[2] = spread[4];
    results[3] = spread[0];

    // A prototype can stand in a function, and what it writes must be a variable.
    void split(int whole, out int half_of, inout int sum);
    int part = 0, sum = row + 3;
    split(16, part, sum);
    results[4] = part;
    results[5] = sum;
}

void split(int whole, out int half_of, inout int sum) {
    half_of = whole / 2;
    sum += whole;
}
