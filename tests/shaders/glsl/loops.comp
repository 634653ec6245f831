//~ run: compute
//~ input 0: i32 [0, 1, 2, 3, 7]
//~ expect 1: i32 [9, 1, 21, 3, 7, 3]
#version 460
layout(binding = 0) buffer Given { int given[]; };
layout(binding = 1) buffer Results { int results[]; };
int count = 0;
void put(int value) { results[count++] = value; }

void main() {
    int i = 0, sum = 0;
    do {
        if (++i % 2 == 0) continue;
        sum += i;
    } while (i < given[3] * 2);
    put(sum);
    sum = 0;
    do sum++; while (given[0] != 0);
    put(sum);
    sum = 0;
    for (int low = 0, high = given[4]; low < high - 1; low++, high--) sum += low + high;
    put(sum);
    sum = 0;
    while (bool goes_on = sum < given[3]) sum += int(goes_on);
    put(sum);
    put((i = given[3], i += 4, i));
    i = 0;
    (given[0] == 1 && ++i > 0, given[1] == 1 || ++i > 0, given[1] == 1 ^^ (i += 3) > 0);
    put(i);
}
