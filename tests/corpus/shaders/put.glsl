layout(binding = 0) buffer Given { vec4 f[16]; ivec4 n[16]; };
layout(binding = 1) buffer Results { vec4 floats[128]; ivec4 integers[128]; };
int next_float = 0, next_integer = 0;
void put(vec4 value) { floats[next_float++] = value; }
void put(vec3 value) { put(vec4(value, 0)); }
void put(vec2 value) { put(vec4(value, 0, 0)); }
void put(float value) { put(vec4(value)); }
void put(ivec4 value) { integers[next_integer++] = value; }
void put(uvec4 value) { put(ivec4(value)); }
void put(bvec4 value) { put(ivec4(value)); }
void put(int value) { put(ivec4(value)); }
void put(uint value) { put(uvec4(value)); }
void put(bool value) { put(bvec4(value)); }
