#version 450
precision highp vec3;

void main() {
    int a = 1
    int b = (a + ;
    float c = 1.0.0, d = 09;
}
