#version 460
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 1) in;
layout(descriptor_heap) uniform texture2D textures[];
layout(descriptor_heap) uniform sampler samplers[];
layout(descriptor_heap) buffer Texel { vec4 value; } texels[];

void main() {
    texels[1].value = textureLod(sampler2D(textures[8], samplers[0]), vec2(0.5), 0.0);
}
