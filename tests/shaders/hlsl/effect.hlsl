// The parts of an effect are passed over, and its shaders stay.
//~ run: compute
//~ option deny_warnings: off
//~ input 0: i32 [4]
//~ expect 1: f32 [4, 2]
#include "lib/results.hlsli"

string author = "a; b";
texture picture < string name = "picture.dds"; float2 size = { 1, 2 }; >;
sampler2D flat = sampler_state { Texture = <picture>; MinFilter = LINEAR; };
BlendState opaque { BlendEnable[0] = FALSE; };
struct sampler3D { float depth; };
static sampler3D own = { 2 };

[numthreads(1, 1, 1)]
void main() {
    put(given[0]);
    put(own.depth);
}

technique11 Main < int order = 1; > { pass First { SetComputeShader(CompileShader(cs_5_0, main())); } }
technique { pass { VertexShader = compile vs_2_0 main(); } };
