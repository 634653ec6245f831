//~ skip opengl: it has no descriptor heaps
//~ count 1: BuiltIn ResourceHeapEXT
//~ count 1: BuiltIn SamplerHeapEXT
//~ contains: OpBufferPointerEXT
//~ lacks: Binding
#version 460
#extension GL_EXT_descriptor_heap : require
layout(descriptor_heap) uniform texture2D textures[];
layout(descriptor_heap) uniform sampler samplers[];
layout(descriptor_heap) buffer Texel { vec4 value; } texels[];

void main() {
    uint i = gl_LocalInvocationIndex;
    texels[i].value = textureLod(sampler2D(textures[i + 8], samplers[0]), vec2(0.5), 0);
}
