// Overloads in several namespaces, and members that are defined outside their struct.
//~ run: compute
//~ input 0: i32 [1]
#include "lib/results.hlsli"

namespace narrow { float kind(int x) { return 1; } }
namespace wide { float kind(float2 x) { return 2; } }
namespace shapes {
    struct Square { float side; };
    float area(Square square) { return square.side * square.side; }
}
using namespace narrow;
using namespace wide;

struct Table { static const float weights[2]; static uint uses; };
const float Table::weights[2] = { 0.25, 0.75 };
uint Table::uses = 5;

template <typename T> struct Sum { T total; void add(T value); };
static Sum<int> early;
template <typename U> void Sum<U>::add(U value) { total += value; }

struct Counter { int count; int bump(); };
static Counter counter;
int Counter::bump() { count++; return counter.count; }

[numthreads(1, 1, 1)]
void main() {
    put_all(float2(kind(given[0]), kind(float2(1, 2))));  //~ expect 1: f32 [1, 2]
    shapes::Square square = { 3 };
    put(area(square));                                    //~ expect 1: f32 [9]
    put(Table::weights[given[0]] + Table::uses++);        //~ expect 1: f32 [5.75]
    Sum<float> late = { 1 };
    late.add(2.5);
    early.add(2.5);
    put_all(float2(early.total, late.total));             //~ expect 1: f32 [2, 3.5]
    put(counter.bump());                                  //~ expect 1: f32 [1]
}
