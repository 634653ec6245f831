#version 450
out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; };
layout(location = 0) out vec2 kept;

void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0;
    gl_Position = vec4(corner, 0, 1);
    gl_ClipDistance = float[](3.0, corner.x);
    float copy[2] = gl_ClipDistance;
    kept = vec2(copy[0], copy[1]);
}
