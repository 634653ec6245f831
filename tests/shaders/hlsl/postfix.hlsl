// Members named with their base, calls of what has no name, and `++k` as a variable.
//~ run: compute
//~ input 0: i32 [1]
#include "lib/results.hlsli"

struct Base { int count; int add(int n) { return count += n; } };
struct Derived : Base { int count; int add(int n) { return -1; } };
struct Scale { float by; float operator()(float x) { return x * by++; } };
Scale scale(float by) { Scale made = { by }; return made; }
void twice(inout int x) { x *= 2; }

[numthreads(1, 1, 1)]
void main() {
    Derived derived = { 1, 2 };
    derived.Base::add(10);
    derived.Base::count++;
    put_all(int2(derived.Base::count, derived.count)); //~ expect 1: f32 [12, 2]
    Scale scales[2] = { 2, 3 };
    put(scales[given[0]](5));                          //~ expect 1: f32 [15]
    put_all(float2(scales[1].by, scale(4)(2)));        //~ expect 1: f32 [4, 8]
    int k = given[0];
    twice(++k);
    ++k += 10;
    put(k);                                            //~ expect 1: f32 [15]
    put_all(int2(++k, ++k));                           //~ expect 1: f32 [16, 17]
}
