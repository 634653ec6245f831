// An extension's macro is defined only in the kind of GLSL that has the extension.
//~ run: compute
//~ case: desktop
//~ expect 0: i32 [9]
//~ case: es
//~ define __VERSION__: 310 es
//~ expect 0: i32 [14]
#version 450
layout(binding = 0) buffer Results { int found; };

void main() {
    found = 0;
#ifdef GL_ARB_shader_texture_lod
    found += 1;
#endif
#ifdef GL_EXT_shader_texture_lod
    found += 2;
#endif
#ifdef GL_OES_standard_derivatives
    found += 4;
#endif
#ifdef GL_EXT_multiview
    found += 8;
#endif
}
