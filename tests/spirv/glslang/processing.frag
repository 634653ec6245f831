#version 450
#extension GL_QCOM_image_processing : require
layout(binding = 0) uniform texture2D picture;
layout(binding = 1) uniform sampler smoothly;
layout(binding = 2) uniform sampler2DArray weights;
layout(binding = 3) uniform sampler2D target;
layout(binding = 4) uniform sampler2D reference;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color = textureWeightedQCOM(sampler2D(picture, smoothly), uv, weights);
    color += textureBoxFilterQCOM(sampler2D(picture, smoothly), uv, vec2(2.0));
    color += textureBlockMatchSADQCOM(target, uvec2(uv), reference, uvec2(1), uvec2(4));
}
