//~ contains: OpExecutionMode _ Xfb
//~ contains: OpDecorate $x Location 1 & OpDecorate $x Offset 20 & OpDecorate $x XfbStride 28
//~ contains: OpDecorate $x BuiltIn Position & OpDecorate $x XfbBuffer 0 & OpDecorate $x XfbStride 32
#version 450
layout(lines) in;
layout(points, max_vertices = 1) out;
layout(location = 0) in vec3 ends[];
layout(xfb_offset = 0, xfb_stride = 32) out gl_PerVertex { vec4 gl_Position; };
layout(location = 0, xfb_buffer = 1, xfb_offset = 8) out Captured { vec3 middle; vec2 rest; };

vec3 mean(vec3 both[ends.length()]) { return (both[0] + both[1]) / 2; }

void main() {
    middle = mean(ends);
    EmitVertex();
}
