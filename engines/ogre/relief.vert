#version 150

uniform mat4 clip_from_object;
uniform mat4 view_from_object;
uniform mat4 view_from_normal;
uniform vec2 tiling;

in vec4 vertex;
in vec3 normal;
in vec2 uv0;

out vec3 view_position;
out vec3 view_normal;
out vec2 mesh_uv;

void main() {
    gl_Position = clip_from_object * vertex;
    view_position = (view_from_object * vertex).xyz;
    view_normal = mat3(view_from_normal) * normal;
    mesh_uv = uv0 * tiling;
}
