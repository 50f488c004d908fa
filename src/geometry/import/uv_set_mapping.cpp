#include "geometry/import/uv_set_mapping.hpp"

#include <array>

namespace relief::mesh_import {
namespace {

/// The height map has priority, because relief is traced in `uv`.
constexpr std::array slots{&ModelMaterial::height_map,    &ModelMaterial::color_map,
                           &ModelMaterial::normal_map,    &ModelMaterial::metallic_roughness_map,
                           &ModelMaterial::roughness_map, &ModelMaterial::metallic_map,
                           &ModelMaterial::opacity_map,   &ModelMaterial::occlusion_map,
                           &ModelMaterial::emission_map};

bool has_same_uv_mapping(const ModelTexture& a, const ModelTexture& b) {
    return a.second_uv == b.second_uv && a.texture_from_uv == b.texture_from_uv;
}

}  // namespace

UvSetMapping::UvSetMapping(const ModelMaterial& material) {
    for (const auto slot : slots) {
        const std::optional<ModelTexture>& map = material.*slot;
        if (!first_) first_ = map;
        if (map && !second_ && !has_same_uv_mapping(*map, *first_)) second_ = map;
    }
}

bool UvSetMapping::uses_second_uv(const ModelTexture& map) const {
    return second_ && (has_same_uv_mapping(map, *second_) || map.second_uv != first_->second_uv);
}

void UvSetMapping::apply(Mesh& mesh) const {
    if (!first_ || (!second_ && !first_->second_uv)) return;
    for (Vertex& vertex : mesh.vertices) {
        const std::array sets{vertex.uv, vertex.second_uv};
        vertex.uv = sets[first_->second_uv];
        vertex.second_uv = second_ ? second_->texture_from_uv * glm::vec3(sets[second_->second_uv], 1) : sets[0];
    }
}

void UvSetMapping::apply(ModelMaterial& material) const {
    for (const auto slot : slots) {
        std::optional<ModelTexture>& map = material.*slot;
        if (!map) continue;
        map->second_uv = uses_second_uv(*map);
        map->texture_from_uv = map->second_uv ? glm::mat3x2(1) : first_->texture_from_uv;
    }
}

}  // namespace relief::mesh_import
