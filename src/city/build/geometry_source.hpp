// The input of the quadtree builder: textured triangles, grouped into primitives that are queried by bounding box.
#pragma once

#include <cstdint>
#include <functional>

#include "city/build/textures.hpp"

namespace relief::city {

struct TriangleVertex {
    glm::vec3 position{0};
    glm::vec3 normal{0, 1, 0};
    glm::vec2 uv{0};
    glm::vec3 tint{1};  ///< linear
};

struct MaterialRef {
    std::uint32_t texture_set = 0;
    std::uint8_t layer = 0;
    bool has_stories = false;  ///< see city_wrap_story_v()
};

struct Triangle {
    std::array<TriangleVertex, 3> vertices;
    MaterialRef material;
    std::uint32_t object_id = 0;  ///< vertices are welded only within one object

    /// Returns the front-face normal scaled by the triangle's area.
    [[nodiscard]] glm::vec3 get_area_vector() const;
    /// Interpolates the vertices at the barycentric coordinates (1 − b − c, b, c).
    [[nodiscard]] TriangleVertex interpolate(float b, float c) const;
};

struct GeometrySource {
    std::vector<Aabb> primitive_bounds;
    std::function<void(int primitive, std::vector<Triangle>& triangles)> add_triangles;
    /// One for each texture set that the triangles reference.
    std::vector<ColorSampler> color_samplers;
    std::vector<CompressedChunk> texture_sets;
    float leaf_size = 0;
    bool has_ground = false;

    /// Returns the linear color at `point`, filtered over `filter_width` in UV units.
    [[nodiscard]] glm::vec3 sample_color(const MaterialRef& material, const TriangleVertex& point,
                                         float filter_width) const;
};

/// Clips `triangle` to the tile from (0, 0) to (tile_size, tile_size) in x and z, and appends the result to `clipped`.
void clip_to_tile(const Triangle& triangle, float tile_size, std::vector<Triangle>& clipped);

}  // namespace relief::city
