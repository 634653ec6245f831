// Without 16-bit types `half` is `float`, and what is written for it must not take `float` over.
//~ run: compute
//~ input 0: i32 [1]
//~ expect 1: f32 [32, 32, 32, 32, 16, 32, 32, 32, 32, 16, 32]
#include "lib/results.hlsli"

template <typename T> T weigh(T x, half2 by) { return 16; }
template <typename T> T weigh(T x, float2 by) { return 32; }

template <typename T> struct Both;
template <> struct Both<half> { static const int bits = 16; };
template <> struct Both<float> { static const int bits = 32; };
template <int N> struct Both<vector<float, N> > { static const int bits = 32; };
template <int N> struct Both<vector<half, N> > { static const int bits = 16; };
template <typename T> struct General { static const int bits = 32; };
template <> struct General<min16float> { static const int bits = 16; };
template <typename T> struct Only;
template <> struct Only<half> { static const int bits = 16; };

template <typename T> int both();
template <> int both<float>() { return 32; }
template <> int both<half>() { return 16; }
template <typename T> int reversed();
template <> int reversed<half>() { return 16; }
template <> int reversed<float>() { return 32; }
template <typename T> int general() { return 32; }
template <> int general<half>() { return 16; }
template <typename T> int deduced(T x) { return 32; }
template <> int deduced(half x) { return 16; }
template <typename T> int only();
template <> int only<half>() { return 16; }

[numthreads(1, 1, 1)]
void main() {
    put(weigh(1.0f, float2(1, 2)));
    put_all(int4(Both<float>::bits, Both<float3>::bits, General<float>::bits, Only<half>::bits));
    put_all(int4(both<float>(), reversed<float>(), general<float>(), deduced(1.0f)));
    put(only<half>());
    put(both<float>());
}
