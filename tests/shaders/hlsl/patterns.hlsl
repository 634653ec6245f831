// Of the templates that fit, the most special serves, and a scalar is no vector.
//~ run: compute
//~ input 0: i32 [1]
#include "lib/results.hlsli"

template <typename T> struct Box { T inside; int kind() { return 0; } };
template <> int Box<uint>::kind() { return 7; }

template <typename T> struct Shape { static const int value = 0; };
template <typename T, int N> struct Shape<vector<T, N> > { static const int value = N; };
template <typename T, int N> struct Shape<T[N]> { static const int value = 10 + N; };
template <typename T> struct Shape<Box<Box<T> > > { static const int value = 22; };
template <typename T, int N> struct Shape<Box<vector<T, N> > > { static const int value = 30 + N; };
template <typename T> struct Shape<Box<T> > { static const int value = 21; };

template <typename T> int width(T x) { return 0; }
template <typename T, int N> int width(vector<T, N> x) { return N; }
template <typename T> int depth(Box<T> x) { return 1; }
template <typename T> int depth(Box<Box<T> > x) { return 2; }

[numthreads(1, 1, 1)]
void main() {
    put_all(int3(Shape<int>::value, Shape<float3>::value, Shape<int[3]>::value)); //~ expect 1: f32 [0, 3, 13]
    put_all(int2(Shape<Box<int> >::value, Shape<Box<Box<int> > >::value));        //~ expect 1: f32 [21, 22]
    put(Shape<Box<int2> >::value);                                                //~ expect 1: f32 [32]
    put_all(int2(width(given[0]), width(given[0].xx)));                           //~ expect 1: f32 [0, 2]
    Box<Box<uint> > boxes;
    put_all(int2(depth(boxes), depth(boxes.inside)));                             //~ expect 1: f32 [2, 1]
    put_all(int2(boxes.kind(), boxes.inside.kind()));                             //~ expect 1: f32 [0, 7]
}
