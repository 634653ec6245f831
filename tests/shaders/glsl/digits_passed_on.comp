// A `float` constant has the same digits in every scalar use. The values are glslang's.
//~ run: compute
//~ expect 0: f32 [28, 28, 28, 28, 28, 0, 1, 0, 1, 1, 29, 0]
//~ expect 1: f32 [4.6065466, 2.3032733, 6.62607, 2.3032733, 2.3032733] within=1e-5
#version 450
layout(binding = 0) buffer Exact { float exact[]; };
layout(binding = 1) buffer Near { float near[]; };

const float PLANCK = 6.62607e-34, BOLTZMANN = 1.380649e-23, SHARE = 0.29;
const int COUNT = 100;
const float AS_FLOAT = COUNT, ALMOST = SHARE * COUNT;

void main() {
    exact[0] = int(ALMOST);
    exact[1] = floor(ALMOST);
    exact[2] = int(float(COUNT) * SHARE);
    exact[3] = int(AS_FLOAT * +SHARE);
    exact[4] = int(max(ALMOST, 1));
    exact[5] = float(ALMOST == 29.0);
    exact[6] = float(ALMOST < 29);
    exact[7] = float(PLANCK * PLANCK == 0.0);
    exact[8] = float(bool(PLANCK * PLANCK));
    exact[9] = float(1e30 * 1e30 < 1e30 * 2e30);
    {
        const float FIRST = ALMOST, SECOND = 1e-30 * 1e-30;
    }
    {
        // These are not the constants that came before them.
        const int WHOLE = 29, NOTHING = 0;
        const float FIRST = WHOLE, SECOND = NOTHING;
        exact[10] = int(FIRST);
        exact[11] = SECOND * 1e38 * 1e22;
    }

    near[0] = float(2) * PLANCK * PLANCK / (BOLTZMANN * BOLTZMANN) * 1e21;
    near[1] = pow(PLANCK, 2) / pow(BOLTZMANN, 2.0) * 1e21;
    near[2] = sqrt(PLANCK * PLANCK) * 1e34;
    // What has been rounded still gains the range.
    const vec2 PAIR = vec2(PLANCK, BOLTZMANN);
    near[3] = PAIR.x * PAIR.x / (PAIR.y * PAIR.y) * 1e21;
    near[4] = (COUNT > 0 ? PLANCK : 0.0) * PLANCK / BOLTZMANN / BOLTZMANN * 1e21;
}
