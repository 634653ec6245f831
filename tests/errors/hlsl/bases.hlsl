struct Base { float x; float get() { return x; } };
struct Derived : Base { float y; };
struct Other { float x; float get() { return -x; } };
RWStructuredBuffer<Derived> items;

[numthreads(1, 1, 1)]
void main() {
    items[0].y = items[0].Base::get() + items[0].Derived::y;
    items[1].y = items[1].Other::get();
}
