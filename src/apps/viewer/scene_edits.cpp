#include "apps/viewer/scene_edits.hpp"

#include <charconv>
#include <format>

namespace relief::viewer {
namespace {

/// Calls `visit(key, field...)` for every lighting field that the panel can edit.
template <typename Visit, typename First, typename... Others>
void for_each_setting(const Visit& visit, First& first, Others&... others) {
    visit("ambient", first.ambient, others.ambient...);
    visit("background", first.background, others.background...);
    visit("environment_intensity", first.environment_intensity, others.environment_intensity...);
    visit("exposure", first.exposure, others.exposure...);
    if (((first.lights.size() != others.lights.size()) || ...)) return;
    for (std::size_t i = 0; i < first.lights.size(); ++i) {
        const auto visit_light_field = [&](const char* key, auto member) {
            visit(first.lights[i].location.key + "." + key, first.lights[i].*member, others.lights[i].*member...);
        };
        visit_light_field("type", &Light::type);
        visit_light_field("position", &Light::position);
        visit_light_field("direction", &Light::direction);
        visit_light_field("color", &Light::color);
        visit_light_field("intensity", &Light::intensity);
        visit_light_field("attenuation", &Light::attenuation);
        visit_light_field("inner_angle", &Light::inner_angle);
        visit_light_field("outer_angle", &Light::outer_angle);
        visit_light_field("shadows", &Light::shadows);
        visit_light_field("softness", &Light::softness);
    }
}

Param::Value to_param_value(float number) {
    return round_param_value(std::vector{number});
}

Param::Value to_param_value(glm::vec3 numbers) {
    return round_param_value(std::vector{numbers.x, numbers.y, numbers.z});
}

Param::Value to_param_value(bool flag) {
    return flag;
}

Param::Value to_param_value(LightType type) {
    return std::string(to_string(type));
}

}  // namespace

bool is_same_view(const Camera& a, const Camera& b) {
    const auto tie_view_fields = [](const Camera& camera) {
        return std::tie(camera.position, camera.look_at, camera.up, camera.fov, camera.ortho, camera.roll, camera.near);
    };
    return tie_view_fields(a) == tie_view_fields(b) && (a.far == b.far || a.location.line == 0);
}

Param::Value round_param_value(Param::Value value) {
    if (auto* numbers = std::get_if<std::vector<float>>(&value)) {
        for (float& number : *numbers) {
            const std::string digits = std::format("{:.6g}", number);
            std::from_chars(digits.data(), digits.data() + digits.size(), number);
        }
    }
    return value;
}

std::vector<TomlEdit> make_lighting_edits(const Lighting& saved, const Lighting& live) {
    std::vector<TomlEdit> edits;
    const auto add_edit_if_changed = [&](const std::string& key, const auto& before, const auto& current) {
        if (before != current && to_param_value(before) != to_param_value(current))
            edits.push_back({key, to_param_value(current)});
    };
    // If the file omits `direction` or `inner_angle`, it is derived from other fields. Force it to be written when
    // those change, or it would have a different value after reloading.
    Lighting implied = saved;
    for (std::size_t i = 0; i < std::min(saved.lights.size(), live.lights.size()); ++i) {
        Light& light = implied.lights[i];
        const Light& current = live.lights[i];
        if (current.type != LightType::point && (current.position != light.position || current.type != light.type))
            light.direction = {};
        if (current.outer_angle != light.outer_angle) light.inner_angle = -1;
    }
    for_each_setting(add_edit_if_changed, implied, live);
    return edits;
}

std::vector<TomlEdit> make_camera_edits(const Camera& saved, const Camera& live) {
    std::vector<TomlEdit> edits{{"camera.position", to_param_value(live.position)},
                                {"camera.look_at", to_param_value(live.look_at)}};
    // A scene with no camera was framed with projection parameters that differ from the defaults of a new [camera].
    const Camera before = saved.location.line > 0 ? saved : Camera();
    if (live.fov != before.fov) edits.push_back({"camera.fov", to_param_value(live.fov)});
    if (live.ortho && live.ortho != before.ortho) edits.push_back({"camera.ortho", to_param_value(*live.ortho)});
    if (live.near != before.near) edits.push_back({"camera.near", to_param_value(live.near)});
    if (live.far > before.far) edits.push_back({"camera.far", to_param_value(live.far)});
    return edits;
}

Lighting merge_lighting(const Lighting& saved, const Lighting& live, Lighting next) {
    const auto merge_field = [](const std::string&, auto& merged, const auto& before, const auto& current) {
        if (merged == before) merged = current;
    };
    for_each_setting(merge_field, next, saved, live);
    return next;
}

}  // namespace relief::viewer
