#version 450
const int GROUP = 64;
const float WEIGHTS[5] = float[](0.06136, 0.24477, 0.38774, 0.24477, 0.06136);

layout(binding = 0) buffer Filtered { float filtered[]; };
layout(binding = 1) readonly buffer Samples { float samples[]; };
shared float tile[GROUP];

void order(inout float low, inout float high) {
    float least = min(low, high);
    high = max(low, high);
    low = least;
}

float median(int centre) {
    float window[7];
    for (int i = 0; i < 7; i++) {
        window[i] = samples[clamp(centre + i - 3, 0, samples.length() - 1)];
    }
    for (int end = 6; end > 2; end--) {
        for (int i = 0; i < end; i++) {
            float low = window[i];
            float high = window[i + 1];
            order(low, high);
            window[i] = low;
            window[i + 1] = high;
        }
    }
    return window[3];
}

layout(local_size_x = GROUP) in;
void main() {
    int local = int(gl_LocalInvocationID.x);
    tile[local] = median(int(gl_GlobalInvocationID.x));
    barrier();
    float sum = 0.0;
    for (int i = 0; i < 5; i++) {
        sum += tile[clamp(local + i - 2, 0, GROUP - 1)] * WEIGHTS[i];
    }
    filtered[gl_GlobalInvocationID.x] = sum;
}
