#version 450
layout(vertices = 1) out;
out gl_PerVertex { invariant vec4 gl_Position; } gl_out[];

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position;
}
