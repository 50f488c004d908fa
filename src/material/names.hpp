#pragma once

#include "heightfield/normal_convention_names.hpp"
#include "image/names.hpp"
#include "relief/material.hpp"

namespace relief {

template <>
inline constexpr auto enum_names<TextureSlot> = std::to_array<std::string_view>(
    {"color", "normal", "height", "roughness", "occlusion", "metallic", "opacity", "emission", "specular"});

template <>
inline constexpr auto enum_names<OutputLayout> =
    std::to_array<std::string_view>({"material", "gems3", "normal-height", "height"});

template <>
inline constexpr auto enum_names<HeightSource> =
    std::to_array<std::string_view>({"height map", "normal map's alpha", "normals"});

template <>
inline constexpr auto enum_names<DetectionSource> =
    std::to_array<std::string_view>({"as given", "from the pixels", "from the name", "like the rest", "assumed"});

inline constexpr std::string_view material_file_name = "material.toml";
inline constexpr std::string_view material_file_extension = ".material.toml";
inline constexpr std::string_view baked_material_marker = "# Baked by Relief";
inline constexpr std::string_view batch_record_name = ".relief-batch";
inline constexpr std::string_view export_manifest_name = ".relief-export";
inline constexpr std::string_view contact_sheet_name = "contact-sheet.png";

}  // namespace relief
