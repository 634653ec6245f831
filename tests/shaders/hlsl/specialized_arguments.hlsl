// A specialization is for its arguments once they are converted, and for the defaults of those it leaves out.
//~ run: compute
//~ input 0: i32 [1]
//~ expect 1: f32 [1, 0, 1, 1, 1, 0]
//~ expect 1: f32 [1, 0, 1, 0, 1, 0, 0, 1, 0]
#include "lib/results.hlsli"

template <bool On> struct Flag { static const int value = 0; };
template <> struct Flag<true> { static const int value = 1; };
template <uint Mask> struct Full { static const int value = 0; };
template <> struct Full<-1> { static const int value = 1; };
template <typename T, uint Mask> struct Masked { static const int value = 0; };
template <typename T> struct Masked<T, -1> { static const int value = 1; };
template <typename T, int Count = 2> struct Row { static const int value = 0; };
template <typename T> struct Row<vector<T, 3> > { static const int value = 1; };

template <bool On> int flag() { return 0; }
template <> int flag<2>() { return 1; }
template <int A, int B = A + 1> int pair() { return 0; }
template <> int pair<1>() { return 1; }
template <typename T = int, int Count = 2> int scaled(T x) { return 0; }
template <> int scaled(float x) { return 1; }

[numthreads(1, 1, 1)]
void main() {
    put_all(int4(Flag<12 & 4>::value, Flag<12 & 1>::value, Full<0xFFFFFFFF>::value, Masked<int, 0xFFFFFFFF>::value));
    put(Row<int3>::value);
    put(Row<int3, 5>::value);

    put_all(int4(flag<8>(), flag<0>(), pair<1, 2>(), pair<1, 3>()));
    put_all(int3(scaled(1.5f), scaled<float, 3>(1.5), scaled<int>(1)));
    put(scaled<float, 2>(1.5));
    put(scaled<float, 4>(1.5));
}
