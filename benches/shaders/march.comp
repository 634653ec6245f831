#version 450
struct Ray { vec3 origin; vec3 direction; };
struct Hit { float distance; int material; };

const uint SIDE = 128;
layout(binding = 0) buffer Pixels { vec4 pixels[]; };
uint state;

float random() {
    state = state * 747796405u + 2891336453u;
    uint word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return float(((word >> 22u) ^ word) >> 8u) / 16777216.0;
}

float box(vec3 p, vec3 size) {
    vec3 q = abs(p) - size;
    return length(max(q, 0.0)) + min(max(q.x, max(q.y, q.z)), 0.0);
}

Hit nearer(Hit a, Hit b) {
    if (a.distance < b.distance) return a;
    return b;
}

Hit scene(vec3 p) {
    Hit hit = Hit(p.y + 1.0, 0);
    hit = nearer(hit, Hit(length(p - vec3(-1.0, 0.0, 4.0)) - 1.0, 1));
    hit = nearer(hit, Hit(box(p - vec3(1.2, -0.3, 4.0), vec3(0.6)) - 0.1, 2));
    return hit;
}

vec3 normal_at(vec3 p) {
    vec2 e = vec2(0.001, 0.0);
    float d = scene(p).distance;
    return normalize(vec3(scene(p + e.xyy).distance - d, scene(p + e.yxy).distance - d, scene(p + e.yyx).distance - d));
}

Hit march(Ray ray) {
    float t = 0.0;
    for (int i = 0; i < 64; i++) {
        Hit hit = scene(ray.origin + ray.direction * t);
        if (hit.distance < 0.001) return Hit(t, hit.material);
        t += hit.distance;
        if (t > 30.0) break;
    }
    return Hit(t, -1);
}

float shadow(Ray ray) {
    float light = 1.0;
    float t = 0.05;
    for (int i = 0; i < 24; i++) {
        float d = scene(ray.origin + ray.direction * t).distance;
        if (d < 0.001) return 0.0;
        light = min(light, 8.0 * d / t);
        t += d;
    }
    return light;
}

vec3 albedo(int material, vec3 p) {
    switch (material) {
        case 0: return vec3(0.4 + 0.2 * sin(p.x) * sin(p.z));
        case 1: return vec3(0.8, 0.2, 0.1);
    }
    return vec3(0.1, 0.3, 0.8);
}

layout(local_size_x = 8, local_size_y = 8) in;
void main() {
    uvec2 id = gl_GlobalInvocationID.xy;
    state = id.y * SIDE + id.x;
    vec2 uv = (vec2(id) + vec2(random(), random())) / float(SIDE) * 2.0 - 1.0;
    Ray ray = Ray(vec3(0.0), normalize(vec3(uv, 1.5)));
    vec3 color = vec3(0.5, 0.7, 0.9);
    Hit hit = march(ray);
    if (hit.material >= 0) {
        vec3 p = ray.origin + ray.direction * hit.distance;
        vec3 sun = normalize(vec3(0.6, 0.7, -0.4));
        float light = max(dot(normal_at(p), sun), 0.0) * shadow(Ray(p, sun));
        color = albedo(hit.material, p) * (light + 0.1);
    }
    pixels[id.y * SIDE + id.x] = vec4(sqrt(max(color, 0.0)), 1.0);
}
