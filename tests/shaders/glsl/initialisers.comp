//~ run: compute
//~ input 0: i32 [0, 1, 2, 3, 7]
//~ expect 1: i32 [6, 3, 2, 4, 7, 3, 5, 1, 8]
#version 460
layout(binding = 0) buffer Given { int given[]; };
layout(binding = 1) buffer Results { int results[]; };
int count = 0;
void put(int value) { results[count++] = value; }

struct Pair { int whole; vec2 parts[2]; };
const int TABLE[][3] = { { 1, 2, 3 }, { 4, 5, 6 } };
int from_buffer = given[4];
int after = from_buffer + 1;

int[2] ends(int row[3]) { return int[](row[0], row[2]); }

void main() {
    put(TABLE[given[1]][given[2]]);
    put(TABLE[0].length());
    put(TABLE.length());
    Pair pair = { given[1], { { 1, 2 }, vec2(3, 4) } };
    put(int(pair.parts[pair.whole].y));
    put(from_buffer);
    mat2 m = { { 1, 2 }, { 3, 4 } };
    put(int(m[given[1]][0]));
    int[2] grid[3];
    grid[given[2]] = ends(TABLE[1]);
    put((grid[2][0] + grid[2][1]) / 2);
    put(int(grid[2] == int[2](4, 6)));
    put(after);
}
