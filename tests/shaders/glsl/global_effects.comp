// An initial value that is known still has its effects, and one that is not can give a length.
//~ run: compute
//~ input 0: i32 [7]
//~ expect 1: i32 [2, 2, 8, 3, 1, 14, 21]
#version 460
layout(binding = 0) buffer Given { int given; };
layout(binding = 1) buffer Results { int results[7]; };

int first = given, second = first = 2;
int count = given;
void bump() { count++; }
int third = (bump(), 3);
int fourth = (atomicExchange(results[4], 1), 4);
int row[] = int[](1, given, 2 * given), rows[][] = { row, { 0, 0, 3 * given } };

void main() {
    results[0] = first;
    results[1] = second;
    results[2] = count;
    results[3] = third;
    results[5] = rows[0][row.length() - 1];
    results[6] = rows[rows.length() - 1][2];
}
