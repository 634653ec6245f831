// What a built-in function writes is converted, as for any `out` parameter.
//~ run: compute
//~ input 0: f32 [24]
//~ expect 1: f32 [0.75, 5, 1]
#version 450
layout(binding = 0) buffer Given { float given; };
layout(binding = 1) buffer Results { float mantissa, exponent, differ; };

void main() {
    mantissa = frexp(given, exponent);
    differ = float(given > 0.0 ^^ given > 30.0 ^^ false);
}
