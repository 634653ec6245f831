#version 450
layout(binding = 0, r32f) uniform image2D picture;

void paint(image2D target) { imageStore(target, ivec2(0), vec4(1)); }

void wrong(readonly image2D given, writeonly image2D results[2]) {
    imageStore(given, ivec2(0), vec4(1));
    imageLoad(results[1], ivec2(0));
    paint(given);
}

void right(readonly image2D given, writeonly image2D result) {
    imageStore(result, imageSize(result) - imageSize(given), imageLoad(given, ivec2(0)));
}

void main() { right(picture, picture); }
