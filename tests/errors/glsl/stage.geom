#version 450
layout(points) in;

void main() { gl_Position = gl_FragCoord; }
