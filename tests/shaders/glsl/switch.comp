//~ run: compute
//~ input 0: i32 [0, 1, 2, 3, 7]
//~ expect 1: i32 [111, 110, 1000, 0, 11000, 20, 3, 3, 30, 12]
#version 460
layout(binding = 0) buffer Given { int given[]; };
layout(binding = 1) buffer Results { int results[]; };
int count = 0;
void put(int value) { results[count++] = value; }

int falls(int x) {
    int sum = 0;
    switch (x) {
    case 0: sum += 1;
    case 1: sum += 10; sum += 100; break;
    default: sum += 10000;
    case 2: sum += 1000; break;
    case 3:;
    }
    return sum;
}

int shares(int x) {
    switch (x) {
    case 0: int kept = 10;
    case 1: kept = 20; return kept;
    }
    return -1;
}

#define ARM(n) else if (y == n) { sum = n; }
#define TEN(n) ARM(n##0) ARM(n##1) ARM(n##2) ARM(n##3) ARM(n##4) ARM(n##5) ARM(n##6) ARM(n##7) ARM(n##8) ARM(n##9)

// A `break` in a chain this long still leaves the `switch`.
int long_chain(int x, int y) {
    int sum = 0;
    switch (x) {
    case 0:
        if (y == 3) { sum = 3; break; } TEN(1) TEN(2) TEN(3) TEN(4)
        sum += 18;
    }
    return sum;
}

void main() {
    for (int i = 0; i < 5; i++) put(falls(given[i]));
    put(shares(given[1]));
    int passes = 0;
    for (int i = 0; i < 5; i++) {
        switch (given[i]) { case 1: case 7: continue; }
        passes++;
    }
    put(passes);
    put(long_chain(given[0], given[3]));
    put(long_chain(given[0], given[3] * 4));
    put(long_chain(given[0], 0) - 6);
}
