//~ run: compute
//~ input 0: i32 [3]
//~ expect 1: f32 [9, 2.25, 6, 4.5, 120, -1, 11, 22, 22, 33, 14, 3, 5, 6, 2, 103, 8, 4, 7, 2]

StructuredBuffer<int> given : register(t0);
RWStructuredBuffer<float> results : register(u1);
static uint next;
void put(float x) { results[next++] = x; }

template <typename T> T square(T x) { return x * x; }
template <> bool square<bool>(bool x) { return !x; }
template <typename T, int N> T sum(vector<T, N> v) {
    T total = 0;
    [unroll] for (int i = 0; i < N; i++) total += v[i];
    return total;
}
template <int N> struct Factorial { static const int value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static const int value = 1; };

template <typename T, uint N = 2> struct Stack {
    T items[N];
    uint count;
    void push(T item) { items[count++] = item; }
    T operator[](uint at) { return items[at]; }
    T pop() { return this.items[--count]; }
};

struct Point {
    float x, y;
    Point operator+(Point other) { Point both = { x + other.x, y + other.y }; return both; }
    float total();
    static Point both(float at) { return (Point)at; }
};
float Point::total() { return x + y; }

namespace shapes {
    enum Kind { ROUND, SQUARE = 5, OTHER };
    enum class Size : uint { Small = 1, Large };
    static const int base = 100;
    namespace inner { int above(int x = 3) { return base + x; } }
}
typedef float2 Couple[2];
using Number = int;
int kind(float x) { return 7; }
int kind(uint x) { return 2; }

[numthreads(1, 1, 1)]
void main() {
    Number three = given[0];
    put(square(three));
    put(square<float>(three * 0.5));
    put(sum(int3(1, 2, three)));
    put(sum(float2(1.5, three)));
    put(Factorial<5>::value);
    put(square(three > 0) - 1);

    Stack<vector<float, 2>> stack = (Stack<float2>)0;
    stack.push(11);
    stack.push(float2(22, 33));
    put(stack[0].y);
    put(stack[1].x);
    float2 top = stack.pop();
    put(top.x);
    put(top.y);

    Point p = { 1, three };
    put((p + Point::both(5)).total());
    put(p.y);
    put(shapes::SQUARE);
    using namespace shapes;
    put(Kind::OTHER);
    put((uint)Size::Large);
    put(inner::above());
    Couple couple = { 1, 2, 4, 8 };
    put(couple[1].y);
    struct Local { int a; } local = { 4 };
    put(local.a);
    put(kind(1.5));
    put(kind(1));
}
