// Uniforms outside blocks join one, under std140. The samplers of structs follow the last binding.
//~ run: compute
//~ uniform 37: u32 [1, 0, 0, 0] f32 [2, 3, 4, 0] u32 [0] f32 [5, 0, 0] u32 [1] f32 [6, 0, 0]
//~   f32 [7, 0, 0, 0] f32 [8, 0, 0, 0, 9, 0, 0, 0] u32 [0, 1, 0, 0]
//~ texture 1: r32f 1x1 f32 [10]
//~ texture 2[0]: r32f 1x1 f32 [100]
//~ texture 2[1]: r32f 1x1 f32 [1000]
//~ expect 0: f32 [3, 6, 70, 9000, 1]
#version 450
layout(local_size_x = 1) in;
struct Lamp { bool is_on; float power; };
struct Material { sampler2D map; float gain; };
layout(binding = 0) buffer Results { float results[]; };
layout(location = 0) uniform int which = 1;
layout(location = 1) uniform vec3 light = vec3(2.0, 3.0, 4.0);
layout(location = 2) uniform Lamp lamps[2] = Lamp[](Lamp(false, 5.0), Lamp(true, 6.0));
layout(location = 6) uniform Material paint;
layout(location = 8) uniform Material layers[2];
layout(location = 12) uniform bvec2 switches;

float power(Lamp lamp) { return lamp.is_on ? lamp.power : 0.0; }
float shade(Material material) { return texelFetch(material.map, ivec2(0), 0).x * material.gain; }

void main() {
    int index = which;
    results[0] = light[index];
    results[1] = power(lamps[index]);
    results[2] = shade(paint);
    results[3] = texelFetch(layers[1].map, ivec2(0), 0).x * layers[index].gain;
    results[4] = float(switches[index] && any(switches));
}
