// Each sampler is a resource, in the order of the fields, after the block of loose uniforms.
//~ skip opengl: each element of an array takes a binding there
//~ skip glsl-opengl: each element of an array takes a binding there
//~ skip glsl-es: each element of an array takes a binding there
//~ run: compute
//~ uniform 0: f32 [2, _, _, _, 3, _, _, _, 5, _, _, _]
//~ texture 1: r32f 1x1 f32 [10]
//~ texture 2[0]: r32f 1x1 f32 [100]
//~ texture 2[1]: r32f 1x1 f32 [200]
//~ texture 3[0]: r32f 1x1 f32 [1]
//~ texture 3[1]: r32f 1x1 f32 [2]
//~ texture 3[2]: r32f 1x1 f32 [3]
//~ texture 3[3]: r32f 1x1 f32 [4]
//~ expect 9: f32 [20, 1000, 3, 324, 1300]
#version 450
struct Map { sampler2D image; float scale; };
struct Light { Map shadow; sampler2D cookies[2]; };
struct Scene { Map sky; Light lights[2]; };
uniform Scene scene;
layout(binding = 9) buffer Results { float results[]; };

float read(sampler2D image) { return texelFetch(image, ivec2(0), 0).r; }
float scaled(Map map) { return read(map.image) * map.scale; }
float whole(Scene all) { return scaled(all.sky) + scaled(all.lights[0].shadow) + read(all.lights[1].cookies[1]); }
float shadows(Light lights[2]) { return scaled(lights[0].shadow) + scaled(lights[1].shadow); }

void main() {
    results[0] = scaled(scene.sky);
    results[1] = scaled(scene.lights[1].shadow);
    results[2] = read(scene.lights[1].cookies[0]);
    results[3] = whole(scene);
    results[4] = shadows(scene.lights);
}
