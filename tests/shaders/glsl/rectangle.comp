// A rectangle counts in texels. On Vulkan it is a 2D image.
//~ skip opengl: the harness binds no rectangles
//~ skip glsl: the harness binds no rectangles, and glslang's are not for Vulkan
//~ run: compute
//~ texture 0: r32f 4x2 f32 [0, 1, 2, 3, 10, 11, 12, 13]
//~ image 2: r32f 2x1 f32 [5, 6]
//~ expect 1: f32 [12, 3, 11, 13, 2, 4, 2, 11, 12, 2, 1, 6, 2]
#version 450
layout(binding = 0) uniform sampler2DRect screen;
layout(binding = 1) buffer Results { float results[]; };
layout(binding = 2, r32f) uniform readonly image2DRect plain;

void main() {
    results[0] = texture(screen, vec2(2.5, 1.5)).r;
    results[1] = textureOffset(screen, vec2(2.5, 1.5), ivec2(1, -1)).r;
    results[2] = textureProj(screen, vec4(3, 3, 0, 2)).r;
    results[3] = texelFetch(screen, ivec2(3, 1)).r;
    results[4] = textureGrad(screen, vec2(2.5, 0.5), vec2(1, 0), vec2(0, 1)).r;
    results[5] = textureSize(screen).x;
    results[6] = textureSize(screen).y;
    vec4 around = textureGather(screen, vec2(2, 1));
    for (int i = 0; i < 4; i++) results[7 + i] = around[i];
    results[11] = imageLoad(plain, ivec2(1, 0)).r;
    results[12] = imageSize(plain).x;
}
