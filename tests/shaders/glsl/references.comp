//~ skip opengl: it has no buffer addresses
//~ run: compute
//~ push: address [0]
//~ input 0: i32 [10, 11, 20, 21, 30, 31]
//~ expect 0: i32 [10, 11, 20, 52, 30, 2]
//~ contains: OpMemberDecorate _ 0 Coherent
//~ contains: Aligned 4
//~ lacks: Aligned 8
#version 460
#extension GL_EXT_buffer_reference2 : require
layout(buffer_reference, buffer_reference_align = 4) coherent buffer Pair { ivec2 both; };
layout(push_constant) uniform Given { Pair pairs; };

void main() {
    Pair last = pairs + 2;
    ivec2 both = last.both;
    pairs[1].both.y += both.y;
    last.both.y = int(last - pairs);
}
