// Uniforms of user shaders: material parameters, and built-in uniforms that are recognized by name or semantic.
#pragma once

#include <functional>
#include <span>
#include <variant>

#include "render/shared.hpp"
#include "shader/shader_compiler.hpp"

namespace relief::render {

struct BuiltinUniform {
    enum class Quantity {
        matrix,
        camera_position,
        camera_direction,
        time,
        viewport_size,
        ambient,
        light_count,
        light_position,
        light_direction,
        light_color,
        light_attenuation,
    } quantity = Quantity::matrix;
    /// For Quantity::matrix: the factors of the product, which is then optionally inverted and transposed.
    bool world = false, view = false, projection = false;
    bool inverse = false, transpose = false;

    [[nodiscard]] bool needs_lights() const { return quantity >= Quantity::light_count; }
};

/// Parses a uniform name or a semantic: g_mWorldViewProj, WORLDINVERSETRANSPOSE, u_time.
std::optional<BuiltinUniform> parse_builtin_uniform(std::string_view name, bool is_matrix);

using Uniforms = std::map<std::string, std::variant<std::vector<float>, BuiltinUniform>, std::less<>>;

/// The inputs of built-in uniforms. All positions are relative to View::origin.
struct DrawContext {
    const ReliefView& view;
    mat4 world_from_object;
    /// Returns at most `max_count` of the lights that affect the entity, nearest first.
    std::function<std::vector<ReliefLight>(std::size_t max_count)> get_lights;
};

/// Writes `block` into `bytes`. Members without an entry in `uniforms` are zeroed.
void write_uniform_block(const ShaderResource& block, const Uniforms& uniforms, const DrawContext& context,
                         std::span<std::byte> bytes);

}  // namespace relief::render
