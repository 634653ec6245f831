//~ run: compute
//~ uniform 0: f32 [1, _, _, _, 2, 3, _, _, 4, 5, _, _, 6, _, _, _, 7, _, _, _] u32 [1, _, _, _]
//~ expect 1: f32 [1, 3, 4, 7, 1]
#version 450
layout(binding = 0) uniform Given {
    float first;
    layout(offset = 16, row_major) mat2 turned;
    float spaced[2];
    bool is_on;
};
layout(binding = 1) writeonly buffer Results { float values[]; } results;

void main() {
    results.values[0] = first;
    results.values[1] = turned[1][0];
    results.values[2] = turned[0][1];
    results.values[3] = spaced[1];
    results.values[4] = float(is_on);
}
