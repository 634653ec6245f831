// Arithmetic on scalar `float` constants keeps a double's digits and range, as in glslang.
//~ run: compute
//~ expect 0: f32 [2.3032732, -2.3032732, 1, 1, 28, 0.5, 1, 7, 1, 7, 1] within=1e-5
#version 450
layout(binding = 0) buffer Results { float results[]; };

const float PLANCK = 6.62607e-34, BOLTZMANN = 1.380649e-23;
const float SQUARED = PLANCK * PLANCK;
const float ODD = 16777217.0;

void main() {
    results[0] = SQUARED / (BOLTZMANN * BOLTZMANN) * 1e21;
    const float OPPOSITE = -SQUARED;
    results[1] = 1e21 * (OPPOSITE / BOLTZMANN) / BOLTZMANN;
    results[2] = ODD - 16777216;
    results[3] = 1e30 * 1e30 / 1e30 / 1e30;
    results[4] = int(100.0 * 0.29);
    {
        // Neither has the digits of the constant that it hides.
        const float ODD = 0.5, SQUARED = 0.0;
        results[5] = ODD + SQUARED * 1e38 * 1e30;
    }
    results[6] = uint(4294967295.0) - 4294967294u;
    results[7] = 15 / 2 * 1.0;
    results[8] = SQUARED / PLANCK / PLANCK;
    // What has been rounded goes on as a `float`.
    const vec2 PAIR = vec2(0.7, 0.1);
    results[9] = int(PAIR.x * 10.0);
    results[10] = float(PAIR.y - 0.1 == 0.0);
}
