// In ESSL a literal beyond the range of `float` is zero or infinity. A result keeps its range.
//~ run: compute
//~ expect 0: f32 [1, 0, 1, 1]
#version 320 es
layout(binding = 0) buffer Results { float results[]; };

void main() {
    results[0] = float(1e-50 == 0.0);
    results[1] = 1e-50 * 1e30 * 1e20;
    results[2] = float(1e40 == 1e50);
    results[3] = 1e-30 * 1e-30 / 1e-30 / 1e-30;
}
