// The parameters and maps of the standard effect. Validation, the renderer, the viewer's panel and the exports all
// read these two tables. docs/standard-effect.md documents them.
#pragma once

#include <limits>
#include <span>

#include "material/param.hpp"
#include "relief/material.hpp"

namespace relief {

struct ResolvedMaterial;

enum class Shading { unlit, lambert, blinn_phong, pbr };

template <>
inline constexpr auto enum_names<Shading> = std::to_array<std::string_view>({"unlit", "lambert", "blinn-phong", "pbr"});

/// The sections of the viewer's panel.
enum class ParameterGroup { relief, surface, tiling, more };

struct ParameterRange {
    float min = std::numeric_limits<float>::lowest();
    float max = std::numeric_limits<float>::max();
    bool operator==(const ParameterRange&) const = default;
};

struct ParameterSpec {
    std::string_view name;
    ParameterGroup group = ParameterGroup::more;
    ParameterType type = ParameterType::number;
    Param::Value default_value;
    std::string_view label;
    std::string_view unit;
    int component_count = 1;
    ParameterRange range;                  ///< a value outside it is an error
    std::optional<ParameterRange> slider;  ///< the typical values; nullopt: the panel shows a drag field
    bool is_logarithmic = false;           ///< of the slider, which then accepts typed values above its maximum
    std::vector<std::string> enum_values;
    /// Replaces `default_value` where the default depends on the material's maps or other parameters.
    Param::Value (*derive_default)(const ResolvedMaterial& material) = nullptr;
    /// Throws if the value is invalid. For an enumeration, it replaces the check against `enum_values`.
    void (*validate)(const Param& param) = nullptr;
    /// If not empty, the parameter has an effect only while `condition[0]` has one of the values that follow.
    std::vector<std::string_view> condition;
    bool affects_baking = false;  ///< a change requires a new cone map
};

/// In the order of the viewer's panel.
std::span<const ParameterSpec> get_standard_parameters();

/// Returns null for an unknown name.
const ParameterSpec* find_standard_parameter(std::string_view name);

/// Throws an Error at the location of `param` if it is invalid. Otherwise returns it with exactly
/// `spec.component_count` numbers, and with colors in linear RGB.
Param normalize_parameter(const ParameterSpec& spec, Param param);

enum class MapContent { color, data, single_channel, normals };

struct MapSpec {
    std::string_view name;  ///< a TextureSlot has the row of its own name
    MapContent content;
};

std::span<const MapSpec> get_standard_maps();

/// Returns null for an unknown name.
const MapSpec* find_standard_map(std::string_view name);

ColorSpace get_color_space(TextureSlot slot);

}  // namespace relief
