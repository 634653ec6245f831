//~ run: draw
//~ texture 0: d32f 1x1 shadow f32 [0.5]
//~ color 0: rgba32f 2x1
//~ expect color 0: f32 [0, 1, 1, 7, 1, 1, 1, 7]
#version 120
#extension GL_ARB_fragment_coord_conventions : require
layout(pixel_center_integer) in vec4 gl_FragCoord;
uniform sampler2DShadow depths;
// These names mean nothing to a shader that has not asked for their extensions.
struct uint64_t { int low, high; };
float nonprivate = 3.0;

void main() {
    vec4 lit = shadow2D(depths, vec3(0.5, 0.5, 0.25));
    gl_FragColor = vec4(gl_FragCoord.x, lit.g, lit.a, uint64_t(1, 4).high + nonprivate);
}
