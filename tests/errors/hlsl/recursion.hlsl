template <int N> struct Endless { static const int value = Endless<N + 1>::value; };
template <int N> int endless() { return endless<N + 1>(); }

[numthreads(1, 1, 1)]
void main() {
    int a = Endless<0>::value;
    int b = endless<0>();
}
