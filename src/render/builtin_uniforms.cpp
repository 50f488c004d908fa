#include "render/builtin_uniforms.hpp"

#include <algorithm>
#include <cstring>

#include <glm/matrix.hpp>

namespace relief::render {
namespace {

using Quantity = BuiltinUniform::Quantity;

/// Removes the first of `prefixes` that `text` starts with. Returns whether one matched.
bool consume_prefix(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
    const auto* prefix =
        std::ranges::find_if(prefixes, [&](std::string_view candidate) { return text.starts_with(candidate); });
    if (prefix != prefixes.end()) text.remove_prefix(prefix->size());
    return prefix != prefixes.end();
}

std::optional<BuiltinUniform> parse_matrix_uniform(std::string_view text) {
    if (text == "normalmatrix") return BuiltinUniform{.world = true, .inverse = true, .transpose = true};
    BuiltinUniform matrix;
    matrix.inverse = consume_prefix(text, {"inverse", "inv"});
    if (consume_prefix(text, {"wvp", "mvp"})) {
        matrix.world = matrix.view = matrix.projection = true;
    } else {
        matrix.world = consume_prefix(text, {"world", "model"});
        matrix.view = consume_prefix(text, {"view"});
        matrix.projection = consume_prefix(text, {"projection", "proj"});
    }
    matrix.inverse |= consume_prefix(text, {"inverse", "inv", "i"});
    matrix.transpose = consume_prefix(text, {"transpose", "t"});
    consume_prefix(text, {"matrix", "mat", "xf"});
    const bool is_valid_product = matrix.view || matrix.world != matrix.projection;
    return text.empty() && is_valid_product ? std::optional(matrix) : std::nullopt;
}

std::optional<BuiltinUniform> parse_vector_uniform(std::string_view text) {
    static const std::map<std::string_view, Quantity> names{{"cameraposition", Quantity::camera_position},
                                                            {"camerapos", Quantity::camera_position},
                                                            {"eyeposition", Quantity::camera_position},
                                                            {"eyepos", Quantity::camera_position},
                                                            {"cameradirection", Quantity::camera_direction},
                                                            {"time", Quantity::time},
                                                            {"viewportsize", Quantity::viewport_size},
                                                            {"resolution", Quantity::viewport_size},
                                                            {"ambient", Quantity::ambient},
                                                            {"ambientlight", Quantity::ambient},
                                                            {"lightcount", Quantity::light_count},
                                                            {"lightposition", Quantity::light_position},
                                                            {"lightpos", Quantity::light_position},
                                                            {"lightdirection", Quantity::light_direction},
                                                            {"lightdir", Quantity::light_direction},
                                                            {"lightcolor", Quantity::light_color},
                                                            {"lightattenuation", Quantity::light_attenuation}};
    if (text.ends_with('s') && !names.contains(text)) text.remove_suffix(1);
    const auto found = names.find(text);
    return found != names.end() ? std::optional(BuiltinUniform{found->second}) : std::nullopt;
}

mat4 compute_matrix(const BuiltinUniform& uniform, const DrawContext& context) {
    mat4 matrix = uniform.world ? context.world_from_object : mat4(1);
    if (uniform.view) matrix = context.view.view_from_world * matrix;
    if (uniform.projection) matrix = context.view.clip_from_view * matrix;
    if (uniform.inverse) matrix = glm::inverse(matrix);
    return uniform.transpose ? glm::transpose(matrix) : matrix;
}

vec4 get_light_quantity(Quantity quantity, const ReliefLight& light, const DrawContext& context) {
    if (quantity == Quantity::light_color) return {vec3(light.color), 1};
    if (quantity == Quantity::light_attenuation) return {vec3(light.attenuation), light.color.w};
    if (quantity == Quantity::light_position) return light.position;
    if (vec3(light.spot) != vec3(0)) return {glm::normalize(vec3(light.spot)), 0};
    const vec3 from_light = vec3(context.world_from_object[3]) * light.position.w - vec3(light.position);
    return {from_light / std::max(glm::length(from_light), 1e-20F), 0};
}

/// Returns one vec4 for each vector of each array element of `member`.
std::vector<vec4> evaluate_builtin_uniform(const BuiltinUniform& uniform, const BlockMember& member,
                                           const DrawContext& context) {
    const ReliefView& view = context.view;
    switch (uniform.quantity) {
    case Quantity::matrix: {
        const mat4 matrix = compute_matrix(uniform, context);
        return {matrix[0], matrix[1], matrix[2], matrix[3]};
    }
    case Quantity::camera_position:
        return {{view.camera_position, 1}};
    case Quantity::camera_direction:
        return {{-vec3(glm::transpose(view.view_from_world)[2]), 0}};
    case Quantity::time:
        return {vec4(view.time)};
    case Quantity::viewport_size:
        return {{view.size, 1.0F / view.size}};
    case Quantity::ambient:
        return {{view.ambient, 1}};
    case Quantity::light_count:
        return {vec4(context.get_lights(view.light_count).size())};
    default:
        std::vector<ReliefLight> lights = context.get_lights(member.element_count);
        lights.resize(member.element_count, null_light);
        std::vector<vec4> values(lights.size());
        std::ranges::transform(lights, values.begin(), [&](const ReliefLight& light) {
            return get_light_quantity(uniform.quantity, light, context);
        });
        return values;
    }
}

/// `values` holds `stride` floats for each vector of `member`.
void write_member(const BlockMember& member, std::span<const float> values, std::size_t stride, std::byte* block) {
    for (std::size_t vector_index = 0; vector_index < member.element_count * member.vector_count; ++vector_index) {
        std::byte* start = block + member.offset + vector_index / member.vector_count * member.element_stride +
                           vector_index % member.vector_count * member.vector_stride;
        for (std::size_t i = 0; i < member.component_count && vector_index * stride + i < values.size(); ++i) {
            const float float_value = values[vector_index * stride + i];
            const auto integer_value = static_cast<std::uint32_t>(std::llround(float_value));
            const void* source =
                member.type == ScalarType::float32 ? static_cast<const void*>(&float_value) : &integer_value;
            std::memcpy(start + i * member.component_stride, source, 4);
        }
    }
}

}  // namespace

std::optional<BuiltinUniform> parse_builtin_uniform(std::string_view name, bool is_matrix) {
    std::string normalized_name = to_lower(name.substr(name.rfind('.') + 1));
    std::erase(normalized_name, '_');
    for (const std::string_view scope_prefix : {"", "g", "u", "x", "i"}) {
        for (const std::string_view type_prefix : {"", "m", "mat", "matrix", "f", "v", "vec"}) {
            std::string_view text = normalized_name;
            if (!consume_prefix(text, {scope_prefix}) || !consume_prefix(text, {type_prefix})) continue;
            if (const auto found = is_matrix ? parse_matrix_uniform(text) : parse_vector_uniform(text)) return found;
        }
    }
    return std::nullopt;
}

void write_uniform_block(const ShaderResource& block, const Uniforms& uniforms, const DrawContext& context,
                         std::span<std::byte> bytes) {
    std::ranges::fill(bytes, std::byte{0});
    for (const BlockMember& member : block.members) {
        const auto found = uniforms.find(member.name);
        if (found == uniforms.end()) continue;
        if (const auto* numbers = std::get_if<std::vector<float>>(&found->second)) {
            write_member(member, *numbers, member.component_count, bytes.data());
        } else {
            const std::vector<vec4> vectors =
                evaluate_builtin_uniform(std::get<BuiltinUniform>(found->second), member, context);
            write_member(member, {reinterpret_cast<const float*>(vectors.data()), 4 * vectors.size()}, 4, bytes.data());
        }
    }
}

}  // namespace relief::render
