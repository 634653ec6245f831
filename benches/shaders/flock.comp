#version 450
struct Bird { vec2 position; vec2 velocity; };
struct Sum { vec2 total; uint count; };

layout(binding = 0) buffer Next { Bird next[]; };
layout(binding = 1) readonly buffer Birds { Bird birds[]; };

void add(inout Sum sum, vec2 value) {
    sum.total += value;
    sum.count += 1u;
}

vec2 mean(Sum sum, vec2 otherwise) {
    if (sum.count == 0u) return otherwise;
    return sum.total / float(sum.count);
}

layout(local_size_x = 64) in;
void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= uint(birds.length())) return;
    Bird bird = birds[index];
    Sum centre = Sum(vec2(0.0), 0u);
    Sum heading = Sum(vec2(0.0), 0u);
    vec2 push = vec2(0.0);
    uint count = uint(birds.length());
    for (uint i = 0u; i < count; i++) {
        if (i == index) continue;
        Bird other = birds[i];
        float gap = distance(other.position, bird.position);
        if (gap < 0.1) add(centre, other.position);
        if (gap < 0.025) push -= other.position - bird.position;
        if (gap < 0.05 && dot(other.velocity, bird.velocity) > 0.0) add(heading, other.velocity);
    }
    bird.velocity += (mean(centre, bird.position) - bird.position) * 0.02 + push * 0.05 + mean(heading, vec2(0.0)) * 0.005;
    bird.velocity = normalize(bird.velocity) * clamp(length(bird.velocity), 0.0, 0.1);
    bird.position += bird.velocity * 0.04;
    if (bird.position.x < -1.0) bird.position.x = 1.0;
    if (bird.position.x > 1.0) bird.position.x = -1.0;
    if (bird.position.y < -1.0) bird.position.y = 1.0;
    if (bird.position.y > 1.0) bird.position.y = -1.0;
    next[index] = bird;
}
