// When arguments are read, what can be called, and overloads that a macro makes.
//~ run: compute
//~ input 0: i32 [1, 2]
#include "lib/results.hlsli"

struct Cell { int value; };
static int total;
int bump(inout Cell cell) { cell.value += 10; return total += 10; }
int before(Cell cell, int sum, int later, out int unused) { unused = 0; return cell.value * 100 + sum; }

struct Counter { uint state; float operator()(out uint raw) { return raw = ++state; } };
struct Doubler { float operator()(float x) { return 2 * x; } };
struct Machine {
    Doubler doubled;
    Counter next;
    float step() { uint raw; return doubled(next(raw)); }
};

#define FOR_EACH_WIDTH(name) \
    half name(half x) { return 16; } float name(float x) { return 32; } min16float name(min16float x) { return 15; }
FOR_EACH_WIDTH(width)

float scaled(float x, float by);
float scaled(float x, float by = 3) { return x * by; }

[numthreads(1, 1, 1)]
void main() {
    Cell cell = { given[0] };
    int unused;
    put(before(cell, total, bump(cell), unused));            //~ expect 1: f32 [100]
    Counter counter = { given[1] };
    uint raw = given[0];
    counter(raw);
    put(raw);                                                //~ expect 1: f32 [3]
    Machine machine = { 4 };
    put_all(float2(machine.step(), machine.next(raw)));      //~ expect 1: f32 [10, 6]
    put(machine.doubled(1.5));                               //~ expect 1: f32 [3]
    put_all(float2(width(1.0f), scaled(2)));                 //~ expect 1: f32 [32, 6]
    int steps = given[0];
    float three[3], copy[sizeof(three) / sizeof(three[steps++])];
    put_all(uint3(sizeof(copy), sizeof(steps++), steps));    //~ expect 1: f32 [12, 4, 1]
}
