//~ skip glsl-vulkan: it cannot copy a parameter of specialized length
//~ run: compute
//~ input 0: i32 [1, 2, 3, 4, 5, 6]
//~ case: by default
//~ expect 1: i32 [10, 5, 4]
//~ case: shorter
//~ specialize 0: i32 [2]
//~ expect 1: i32 [6, 5, 3]
#version 450
layout(constant_id = 0) const int COUNT = 3;
// The fields after such an array stay where its default length puts them.
layout(binding = 0) buffer Given { int first[COUNT + 1]; int after; };
layout(binding = 1) buffer Results { int sum, last, length; };
int kept[COUNT + 1];

int total(int values[COUNT + 1]) {
    int sum = 0;
    for (int i = 0; i < values.length(); i++) sum += values[i];
    return sum;
}

void main() {
    int copy[COUNT + 1] = first;
    kept = copy;
    sum = total(kept);
    last = after;
    length = first.length();
}
