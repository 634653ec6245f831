//~ run: compute
//~ input 0: i32 [0, 1, 2, 3, 7]
//~ expect 1: i32 [14, 12, 9, 4, 1, 100, 460, 3, 2, 6, 5]
//~ define FROM_HOST: 6
#version 460
layout(binding = 0) buffer Given { int given[]; };
layout(binding = 1) buffer Results { int results[]; };
int count = 0;
void put(int value) { results[count++] = value; }

#include "lib/twice.glsl"
#include "lib/../lib/twice.glsl"
#define JOIN(a, b) a ## b
#define SQUARE(x) ((x) * \
    (x))
#define APPLY(f, x) f(x)
#define ON true

void main() {
    put(twice(given[4]));
    put(JOIN(1, 2));
    put(APPLY(SQUARE, given[3]));
    int again = 3;
#define again (again + 1)
    put(again);
#if defined(JOIN) && !defined MISSING && (1 << 3) == 8 || 1 / 0
    put(1);
#elif this is never read
#else
#error not taken
#endif
#line 100
    put(__LINE__);
    put(__VERSION__);
#undef ON
#ifndef ON
    put(3);
#endif
#if true
    put(1);
#else
    put(2);
#endif
    put(FROM_HOST);
#define HAS_BOTH (defined(FROM_HOST) && defined SQUARE && !defined(MISSING))
#if HAS_BOTH
    put(5);
#endif
}
