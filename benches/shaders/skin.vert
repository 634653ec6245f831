#version 450
struct Camera { mat4 view; mat4 projection; mat4 previous; vec3 eye; float time; };

layout(binding = 0) uniform CameraBlock { Camera camera; };
layout(binding = 1) readonly buffer Joints { mat4 joints[]; };
layout(push_constant) uniform Object { mat4 model; uint joint_offset; uint is_skinned; } object;

vec4 project(Camera view, vec4 position) {
    return view.projection * (view.view * position);
}

mat4 joint(uint index) {
    return joints[object.joint_offset + index];
}

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in uvec4 indices;
layout(location = 4) in vec4 weights;
layout(location = 0) out vec3 world_normal;
layout(location = 1) out vec3 to_eye;
layout(location = 2) out vec2 texture_uv;

void main() {
    mat4 model = object.model;
    if (object.is_skinned != 0u) {
        model *= joint(indices.x) * weights.x + joint(indices.y) * weights.y
            + joint(indices.z) * weights.z + joint(indices.w) * weights.w;
    }
    vec4 world = model * vec4(position, 1.0);
    world_normal = normalize(transpose(inverse(mat3(model))) * normal);
    to_eye = camera.eye - world.xyz;
    texture_uv = uv;
    gl_Position = project(camera, world);
    gl_Position.y = -gl_Position.y;
}
