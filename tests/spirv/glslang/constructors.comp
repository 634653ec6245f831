// glslang takes vectors apart for a constructor, and copies a condition into the phi of `&&` and `||`.
//~ run: compute
//~ input 0: f32 [1, 2, 3, 4] f32 [0; 24]
//~ expect 0: f32 [1, 2, 3, 4,  3, 2, 1, 9,  4, 4, 4, 4,  2, 3, 9, 2,  3, 4, 8, 2,  1, 0, 0, 1,  5, 0, 0, 0]
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { vec4 rows[]; };

vec2 change(inout vec4 v) { v.x = 9.0; return v.xy; }

void main() {
    vec4 v = rows[0];
    rows[1] = vec4(v.zyx, 9.0);
    rows[2] = vec4(v.w);
    rows[3] = vec4(v.yz, change(v));
    mat2 m = mat2(rows[0].zw, vec2(8.0, v.y));
    rows[4] = vec4(m[0], m[1]);
    rows[5] = vec4(v.x > 1.0 || v.y > 5.0, v.x < 1.0 && v.y > 1.0, v.x < 1.0 || v.y > 5.0, v.x > 1.0 && v.y > 1.0);
    float unused = v.x * 2.0;
    rows[6].x = 5.0;
}
