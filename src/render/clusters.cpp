#include "render/clusters.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include <glm/common.hpp>

#include "geometry/mesh.hpp"

namespace relief::render {
namespace {

/// With a cell size of a quarter of the light range, a cell lists about a third more lights than affect a point in it.
constexpr float cells_per_light_range = 4;
constexpr int max_cluster_count = 1 << 18;
constexpr double max_entry_count = 1 << 21;
/// Cell coordinates must be exactly representable as floats.
constexpr float max_cells_per_axis = 1 << 16;
/// In cells. Exceeds the rounding error of cell coordinates, here and in shaders.
constexpr float margin = 1.0F / 32;
/// The grid wraps around, so its bounds can clamp each light's radius to this multiple of the median radius.
constexpr float max_radius_ratio = 64;

ClusterGrid make_grid(const Aabb& bounds, float cell_size) {
    ClusterGrid grid{.origin = bounds.min, .cells_per_meter = 1 / cell_size};
    for (int axis = 0; axis < 3; ++axis) {
        const float cells = (bounds.max[axis] - bounds.min[axis]) / cell_size + 1;
        grid.cell_counts[axis] = static_cast<int>(std::bit_ceil(static_cast<unsigned>(cells)));
    }
    while (std::int64_t{grid.cell_counts.x} * grid.cell_counts.y * grid.cell_counts.z > max_cluster_count) {
        *std::max_element(&grid.cell_counts.x, &grid.cell_counts.x + 3) /= 2;
    }
    return grid;
}

double estimate_max_entry_count(const ClusterGrid& grid, std::span<const vec4> spheres) {
    double sum = 0;
    for (const vec4& sphere : spheres) {
        const vec3 cells = glm::min(vec3(2 * sphere.w * grid.cells_per_meter + 1), vec3(grid.cell_counts));
        sum += cells.x * cells.y * cells.z;
    }
    return sum;
}

/// Calls `visit` once with the index of each cluster that `sphere` intersects.
void for_each_cluster(const ClusterGrid& grid, const vec4& sphere, const auto& visit) {
    const vec3 center = (vec3(sphere) - grid.origin) * grid.cells_per_meter;
    const float radius = std::min<float>(sphere.w * grid.cells_per_meter + margin, 2 * max_cluster_count);
    // A sphere that is wider than the grid covers every cell on that axis, at distance 0.
    const auto for_each_cell = [&](int axis, float half_extent, const auto& visit_cell) {
        const int first = static_cast<int>(std::floor(center[axis] - half_extent));
        const int last = static_cast<int>(std::floor(center[axis] + half_extent));
        const int count = grid.cell_counts[axis];
        for (int cell = first; cell <= std::min(last, first + count - 1); ++cell) {
            const float distance =
                last - first >= count ? 0 : center[axis] - std::clamp<float>(center[axis], cell, cell + 1);
            visit_cell(cell & (count - 1), half_extent * half_extent - distance * distance);
        }
    };
    const auto safe_sqrt = [](float value) { return std::sqrt(std::max(value, 0.0F)); };
    for_each_cell(2, radius, [&](int z, float radius_squared_xy) {
        for_each_cell(1, safe_sqrt(radius_squared_xy), [&](int y, float radius_squared_x) {
            for_each_cell(0, safe_sqrt(radius_squared_x),
                          [&](int x, float) { visit(x + grid.cell_counts.x * (y + grid.cell_counts.y * z)); });
        });
    });
}

}  // namespace

ClusterGrid cluster_lights(std::span<const vec4> spheres, int first_index) {
    if (spheres.empty()) return {};
    std::vector<float> radii(spheres.size());
    std::ranges::transform(spheres, radii.begin(), [](const vec4& sphere) { return sphere.w; });
    const auto median = radii.begin() + std::ssize(radii) / 2;
    std::ranges::nth_element(radii, median);
    Aabb bounds;
    for (const vec4& sphere : spheres) {
        const float clamped_radius = std::min(sphere.w, max_radius_ratio * *median);
        bounds.extend(vec3(sphere) - clamped_radius);
        bounds.extend(vec3(sphere) + clamped_radius);
    }
    const vec3 extent = bounds.max - bounds.min;
    float cell_size =
        std::max(*median / cells_per_light_range, std::max({extent.x, extent.y, extent.z}) / max_cells_per_axis);
    while (estimate_max_entry_count(make_grid(bounds, cell_size), spheres) > max_entry_count) cell_size *= 1.15F;

    ClusterGrid grid = make_grid(bounds, cell_size);
    const int count = grid.cell_counts.x * grid.cell_counts.y * grid.cell_counts.z;
    // Counting sort: each offset starts at the end of its list, and is decremented as the list is filled backward.
    std::vector<std::int32_t>& entries = grid.entries;
    entries.assign(count + 1, 0);
    for (const vec4& sphere : spheres) for_each_cluster(grid, sphere, [&](int cluster) { ++entries[cluster]; });
    std::inclusive_scan(entries.begin(), entries.end(), entries.begin(), std::plus(), count + 1);
    entries.resize(entries.back());
    for (int i = static_cast<int>(spheres.size()) - 1; i >= 0; --i) {
        for_each_cluster(grid, spheres[i], [&](int cluster) { entries[--entries[cluster]] = first_index + i; });
    }
    return grid;
}

}  // namespace relief::render
