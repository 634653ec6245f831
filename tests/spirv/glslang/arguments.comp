// glslang copies each argument to a variable. The value goes back into the call only where that keeps
// the order of evaluation.
//~ run: compute
//~ input 0: u32 [1, 2, 0, 0, 0, 0, 0, 0]
//~ expect 0: u32 [6, 2, 322, 432, 54, 12, 1, 466]
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint words[]; };

uint digits(uint a, uint b, uint c) { return a * 100 + b * 10 + c; }
uint next() { return ++words[0]; }
uint bump(inout uint x) { return ++x; }
uint spoil(uint x) { x += 10; return x; }
bool is_even(uint x) { return x % 2 == 0; }

void main() {
    words[2] = digits(words[0] + 2, next(), words[0]);
    uint x = words[1];
    words[3] = digits(x * 2, bump(x), words[1]);
    words[4] = digits(0, x + 2, bump(x));
    words[5] = spoil(words[1]);
    // Only the first `next` runs.
    words[6] = uint(is_even(next() + 1) || is_even(next()));
    for (uint i = 0; i < 2 && is_even(i * 2); i++) {
        next();
    }
    words[7] = digits(words[0] - 1, next(), words[0]);
}
