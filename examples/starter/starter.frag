// A lit surface. Its inputs come from Relief's default vertex shader, in world space.
#include "relief/library.h"

// A material sets these by name, under [params] and [maps]. An unset texture defaults to white.
uniform vec3 color = vec3(1.0);
uniform vec3 specular = vec3(0.3);
uniform float shininess = 32.0;
uniform sampler2D color_map;

in vec3 in_position;
in vec3 in_normal;
in vec2 in_uv;
out vec4 out_color;

void main() {
    vec3 albedo = color * texture(color_map, in_uv).rgb;
    vec3 normal = normalize(in_normal);
    vec3 to_eye = normalize(relief_to_eye(in_position));

    vec3 sum = albedo * relief_view.ambient;
    ReliefLightList lights = relief_lights_at(in_position);
    for (int i = 0; i < lights.count; ++i) {
        ReliefLight light = relief_light_in(lights, i);
        ReliefIncoming incoming = relief_incoming(light, in_position);
        float facing = saturate(dot(normal, incoming.direction));
        float highlight = pow(saturate(dot(normal, normalize(incoming.direction + to_eye))), shininess);
        float seen = relief_cast_shadow(light, in_position, normal);
        sum += incoming.color * (albedo + specular * highlight) * facing * seen;
    }
    out_color = vec4(sum, 1.0);  // linear light
}
