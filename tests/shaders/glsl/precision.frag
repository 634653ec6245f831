//~ run: draw
//~ uniform 0: f32 [0.5, 1000]
//~ expect color 0: f32 [1, 500, 50000, 0.25]
//~ contains: OpMemberDecorate _ 0 RelaxedPrecision
//~ lacks: OpMemberDecorate _ 1 RelaxedPrecision
//~ contains: OpDecorate $x RelaxedPrecision & $x = OpFAdd
//~ lacks: OpDecorate $x RelaxedPrecision & $x = OpFMul
#version 310 es
precision mediump float;
layout(binding = 0) uniform Given { float small; highp float large; };
layout(location = 0) out highp vec4 color;
const highp float HUGE = 1e5;

// Only the sum has nothing but `mediump` operands.
void main() {
    highp float promoted = small;
    color = vec4(small + 0.5, small * large, small * HUGE, promoted * promoted);
}
