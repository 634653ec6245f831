//~ run: compute
//~ input 0: i32 [1]
//~ expect 1: f32 [0, 1, 3, 100, 2, 0.5, 6, 4]
#include "lib/results.hlsli"

template <typename T> struct Width;
template <typename T> struct Width { static const int value = 1; };
template <> struct Width<bool> { static const int value = 0; };
template <typename T, int N> struct Width<vector<T, N> > { static const int value = N; };
template <typename T> struct Width<vector<T, 4> > { static const int value = 100; };
_Static_assert(Width<int2>::value == 2, "a vector has its own width");

template <bool Holds, typename A, typename B = float> struct Either { typedef A type; };
template <typename A, typename B> struct Either<false, A, B> { typedef B type; };
template <bool Holds> using Number = typename Either<Holds, int>::type;

template <typename T> struct Box { T held; };
template <typename T> struct Doubled : Box<T> { T get() { return 2 * this.held; } };

namespace inner { float four() { return 4; } }
using inner::four;

[numthreads(1, 1, 1)]
void main() {
    put_all(int4(Width<bool>::value, Width<float>::value, Width<int3>::value, Width<uint4>::value));
    Number<true> whole = 2.5;
    Number<false> part = 0.5;
    put(whole);
    put(part);
    Doubled<float> doubled = { 3 };
    put(doubled.get());
    put(four());
}
