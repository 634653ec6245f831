// Templates that name themselves, which specialization serves, and variable templates.
//~ run: compute
//~ input 0: i32 [3, 1]
#include "lib/results.hlsli"

template <typename T> struct Dual {
    using self = Dual<T>;
    T value, slope;
    Dual<T> operator*(Dual<T> other) {
        self product = { value * other.value, value * other.slope + slope * other.value };
        return product;
    }
    template <typename U> Dual<U> as() { Dual<U> made = { (U)value, (U)slope }; return made; }
};

struct Unit { using self = Unit; float size; static const self one; };
const Unit Unit::one = { 1 };

template <typename T> int kind(T x, int more = 10) { return more; }
template <> int kind(uint x, int more) { return more + 1; }
template <typename T, int N = 2> int wide(T x) { return 0; }
template <> int wide<float, 2>(float x) { return 7; }

template <typename T> struct Box { T inside; };
template <typename T, typename U> struct Pair { static const int rank = 0; };
template <typename T, typename U> struct Pair<Box<T>, Box<U> > { static const int rank = 2; };
template <typename T, typename U> struct Pair<Box<T>, U> { static const int rank = 1; };

template <typename T, typename U> static const bool same = false;
template <typename T> static const bool same<T, T> = true;
template <uint N> static const uint factorial = N * factorial<N - 1>;
template <> static const uint factorial<0> = 1;

[numthreads(1, 1, 1)]
void main() {
    Dual<float> x = { given[0] + 0.5, 1 };
    put((x * x).as<int>().value);                                  //~ expect 1: f32 [12]
    put(Unit::one.size);                                           //~ expect 1: f32 [1]
    int number = given[1];
    put_all(int3(kind(number), kind<uint>(number), kind(1u, 20))); //~ expect 1: f32 [10, 11, 21]
    put_all(int2(wide<float>(number), wide<float, 3>(number)));    //~ expect 1: f32 [7, 0]
    put(Pair<Box<int>, Box<int> >::rank);                          //~ expect 1: f32 [2]
    put(Pair<Box<int>, int>::rank);                                //~ expect 1: f32 [1]
    float six[factorial<3>];
    put_all(uint3(same<int, int>, same<int, uint>, sizeof(six)));  //~ expect 1: f32 [1, 0, 24]
    put(factorial<1> < 2);                                         //~ expect 1: f32 [1]
}
