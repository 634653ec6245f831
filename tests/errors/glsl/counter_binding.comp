#version 450
layout(binding = 0) uniform atomic_uint made;
layout(binding = 0) buffer List { uint items[]; };

void main() {
    items[atomicCounterIncrement(made)] = 1u;
}
