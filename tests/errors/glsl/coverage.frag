#version 450
#extension GL_EXT_post_depth_coverage : require
layout(post_depth_coverage) in;
layout(location = 0) out Colors { vec4 first; };
void main() {}
