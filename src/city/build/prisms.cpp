// Rasterizes triangles into prisms, with 4 × 4 vertical sample rays per prism.
#include "city/build/prisms.hpp"

#include <algorithm>
#include <limits>

#include <glm/glm.hpp>

#include "city/format/shared.hpp"

namespace relief::city {
namespace {

using glm::vec2;
using glm::vec3;

constexpr int rays_per_prism_edge = 4;
constexpr int ray_grid_size = block_map_size * rays_per_prism_edge;
constexpr float no_hit_y = std::numeric_limits<float>::lowest();

struct RayHit {
    float y = no_hit_y;
    int triangle = -1;
};

struct SampleRay {
    RayHit upper;
    RayHit lower;
    float gap_height = 0;
    bool hits_underside = false;
};

/// Per-triangle setup for rasterizing from above.
struct TriangleSetup {
    TriangleSetup(const Triangle& triangle, float spacing)
        : area(triangle.get_area_vector()), origin(triangle.vertices[0].position) {
        const auto& [a, b, c] = triangle.vertices;
        const vec3 ab = b.position - origin;
        const vec3 ac = c.position - origin;
        if (area.y != 0) barycentrics_from_offset = glm::mat2(-ac.z, ab.z, ac.x, -ab.x) / (2 * area.y);
        height_deltas = {ab.y, ac.y};
        const float uv_area = std::abs(glm::determinant(glm::mat2(b.uv - a.uv, c.uv - a.uv))) / 2;
        filter_width = spacing * std::sqrt(uv_area / std::max(glm::length(area), 1e-20F));
    }

    /// Returns the barycentric weights of vertices 1 and 2, clamped because rounding can put points outside slivers.
    [[nodiscard]] vec2 get_barycentrics(vec2 position) const {
        const vec2 barycentrics =
            glm::clamp(barycentrics_from_offset * (position - vec2(origin.x, origin.z)), 0.0F, 1.0F);
        return barycentrics / std::max(barycentrics.x + barycentrics.y, 1.0F);
    }

    vec3 area;
    vec3 origin;
    glm::mat2 barycentrics_from_offset{0};
    vec2 height_deltas{0};
    float filter_width = 0;  ///< the ray spacing in UV units
};

class PrismRasterizer {
public:
    PrismRasterizer(const GeometrySource& source, std::span<const Triangle> triangles, float tile_size)
        : source_(source), triangles_(triangles), spacing_(tile_size / ray_grid_size) {
        setups_.reserve(triangles.size());
        for (const Triangle& triangle : triangles) setups_.emplace_back(triangle, spacing_);
        result_.gap_heights.resize(triangles.size());
    }

    LeafPrisms rasterize(const GroundMap& ground, float min_y) {
        for_each_hit([&](int index, RayHit hit) {
            SampleRay& ray = rays_[index];
            ray.hits_underside |= !is_facing_up(hit);
            if (hit.y > ray.upper.y || (hit.y == ray.upper.y && is_facing_up(hit))) ray.upper = hit;
            ray.lower = ray.upper;
        });
        if (std::ranges::any_of(rays_, &SampleRay::hits_underside)) find_gaps(min_y);
        for (int i = 0; i < static_cast<int>(triangles_.size()); ++i) add_wall(i);
        for (int row = 0; row < ray_grid_size; row += 2) {
            for (int column = 0; column < ray_grid_size; column += 2) add_tops(row * ray_grid_size + column, ground);
        }
        return std::move(result_);
    }

private:
    [[nodiscard]] bool is_facing_up(RayHit hit) const { return setups_[hit.triangle].area.y > 0; }

    [[nodiscard]] vec2 get_ray_position(int ray) const {
        return (vec2(glm::ivec2(ray % ray_grid_size, ray / ray_grid_size)) + 0.5F) * spacing_;
    }

    [[nodiscard]] int find_nearest_ray(vec3 point) const {
        const glm::ivec3 ray = glm::clamp(point / spacing_, 0.0F, ray_grid_size - 1.0F);
        return ray.z * ray_grid_size + ray.x;
    }

    Prism& get_prism(int ray) {
        return result_.prisms[ray / ray_grid_size / rays_per_prism_edge * block_map_size +
                              ray % ray_grid_size / rays_per_prism_edge];
    }

    /// Scanline rasterization. A ray on an edge that two triangles share intersects exactly one of them.
    void for_each_hit(const auto& visit) const {
        const auto get_first_ray = [&](float coordinate) {
            return std::clamp(static_cast<int>(std::ceil(coordinate / spacing_ - 0.5F)), 0, ray_grid_size);
        };
        const auto interpolate_x = [](vec3 from, vec3 to, float z) {
            return from.x + (to.x - from.x) * (z - from.z) / (to.z - from.z);
        };
        for (int i = 0; i < static_cast<int>(triangles_.size()); ++i) {
            const TriangleSetup& setup = setups_[i];
            if (std::abs(setup.area.y) <= 1e-4F * glm::length(setup.area)) continue;
            std::array<vec3, 3> sorted_by_z{};
            std::ranges::transform(triangles_[i].vertices, sorted_by_z.begin(), &TriangleVertex::position);
            std::ranges::sort(sorted_by_z, {}, [](vec3 point) { return point.z; });
            const auto [near, mid, far] = sorted_by_z;
            for (int row = get_first_ray(near.z); row < get_first_ray(far.z); ++row) {
                const float z = get_ray_position(row * ray_grid_size).y;
                const float long_edge_x = interpolate_x(near, far, z);
                const float short_edge_x =
                    row < get_first_ray(mid.z) ? interpolate_x(near, mid, z) : interpolate_x(mid, far, z);
                const int end = row * ray_grid_size + get_first_ray(std::max(long_edge_x, short_edge_x));
                for (int ray = row * ray_grid_size + get_first_ray(std::min(long_edge_x, short_edge_x)); ray < end;
                     ++ray) {
                    visit(ray, RayHit{setup.origin.y +
                                          glm::dot(setup.height_deltas, setup.get_barycentrics(get_ray_position(ray))),
                                      i});
                }
            }
        }
    }

    /// Traverses each ray downward. Solids may overlap, so the ray is in empty space where its winding number is 0.
    void find_gaps(float min_y) {
        std::vector<std::vector<RayHit>> hits_by_ray(rays_.size());
        for_each_hit([&](int ray, RayHit hit) {
            if (rays_[ray].hits_underside) hits_by_ray[ray].push_back(hit);
        });
        for (std::size_t index = 0; index < rays_.size(); ++index) {
            std::vector<RayHit>& hits = hits_by_ray[index];
            std::ranges::stable_sort(hits, {}, [&](RayHit hit) { return std::pair(-hit.y, !is_facing_up(hit)); });
            SampleRay& ray = rays_[index];
            std::size_t overhang_hit_count = 0;
            int winding_number = 0;
            for (std::size_t i = 0; i < hits.size(); ++i) {
                winding_number = std::max(winding_number + (is_facing_up(hits[i]) ? 1 : -1), 0);
                const bool is_last = i + 1 == hits.size();
                const float gap_height = hits[i].y - (is_last ? min_y : hits[i + 1].y);
                if (winding_number > 0 || gap_height <= spacing_ * rays_per_prism_edge) continue;
                ray.gap_height = std::max(ray.gap_height, gap_height);
                ray.lower = is_last ? RayHit{} : hits[i + 1];
                overhang_hit_count = i + 1;
            }
            for (const RayHit hit : std::span(hits).first(overhang_hit_count))
                record_gap_height(hit.triangle, ray.gap_height);
        }
    }

    void record_gap_height(int triangle, float gap_height) {
        result_.gap_heights[triangle] = std::max(result_.gap_heights[triangle], gap_height);
    }

    /// Samples a steep triangle with the R2 sequence, and accumulates the samples that no neighbor occludes.
    void add_wall(int index) {
        const Triangle& triangle = triangles_[index];
        const TriangleSetup& setup = setups_[index];
        const float area = glm::length(setup.area);
        if (!(std::abs(setup.area.y) < area / 2)) return;
        const vec3 normal = glm::normalize(vec3(setup.area.x, 0, setup.area.z));
        const float area_in_ray_cells = area / (spacing_ * spacing_);
        const int sample_count = static_cast<int>(std::clamp(area_in_ray_cells / 3, 2.0F, 65536.0F));
        const float weight =
            area_in_ray_cells / static_cast<float>(sample_count * rays_per_prism_edge * rays_per_prism_edge);
        for (int i = 0; i < sample_count; ++i) {
            vec2 barycentrics =
                glm::fract(glm::dvec2(0.7548776662, 0.5698402910) * static_cast<double>(i + index % 64) + 0.5);
            if (barycentrics.x + barycentrics.y > 1) barycentrics = 1.0F - barycentrics;
            const TriangleVertex point = triangle.interpolate(barycentrics.x, barycentrics.y);
            const SampleRay& interior_ray = rays_[find_nearest_ray(point.position - normal * spacing_)];
            if (point.position.y > interior_ray.lower.y + spacing_ && interior_ray.gap_height > 0)
                record_gap_height(index, interior_ray.gap_height);
            if (point.position.y < rays_[find_nearest_ray(point.position + normal * spacing_)].lower.y) continue;
            const WallSums wall{1,
                                source_.sample_color(triangle.material, point, 2 * setup.filter_width),
                                {normal.x * normal.x, normal.x * normal.z, normal.z * normal.z}};
            get_prism(find_nearest_ray(point.position)).walls.add(wall, weight);
        }
    }

    /// Accumulates 2 × 2 rays. Usually all four hit the same triangle, which is then sampled once.
    void add_tops(int first, const GroundMap& ground) {
        constexpr float ray_weight = 1.0F / (rays_per_prism_edge * rays_per_prism_edge);
        const std::array quad_rays{first, first + 1, first + ray_grid_size, first + ray_grid_size + 1};
        Prism& prism = get_prism(first);
        const RayHit first_hit = rays_[first].upper;
        if (std::ranges::all_of(quad_rays, [&](int i) {
                return rays_[i].upper.triangle == first_hit.triangle && rays_[i].gap_height == 0;
            })) {
            const TopSums top = sample_top(get_ray_position(first) + spacing_ / 2, first_hit.triangle, ground);
            prism.upper.add(top, 4 * ray_weight);
            prism.lower.add(top, 4 * ray_weight);
            return;
        }
        for (const int i : quad_rays) {
            const SampleRay& ray = rays_[i];
            const TopSums upper = sample_top(get_ray_position(i), ray.upper.triangle, ground);
            prism.upper.add(upper, ray_weight);
            prism.lower.add(ray.gap_height > 0 ? sample_top(get_ray_position(i), ray.lower.triangle, ground) : upper,
                            ray_weight);
            prism.gap_height = std::max(prism.gap_height, ray.gap_height);
        }
    }

    [[nodiscard]] TopSums sample_top(vec2 position, int index, const GroundMap& ground) const {
        if (index < 0) {
            if (ground.empty()) return {};
            return {
                1,         0, sample_ground_color(ground, position / (spacing_ * rays_per_prism_edge), 2 * spacing_),
                {0, 1, 0}, 0, 0};
        }
        const vec2 barycentrics = setups_[index].get_barycentrics(position);
        const TriangleVertex point = triangles_[index].interpolate(barycentrics.x, barycentrics.y);
        const vec3 color = source_.sample_color(triangles_[index].material, point, 2 * setups_[index].filter_width);
        const float y = point.position.y;
        return {1, y, color, point.normal.y < 0 ? -point.normal : point.normal, y, y};
    }

    const GeometrySource& source_;
    std::span<const Triangle> triangles_;
    float spacing_;
    std::vector<TriangleSetup> setups_;
    std::vector<SampleRay> rays_ = std::vector<SampleRay>(ray_grid_size * ray_grid_size);
    LeafPrisms result_{PrismGrid(block_map_size * block_map_size)};
};

}  // namespace

void TopSums::add(const TopSums& other, float weight) {
    coverage += other.coverage * weight;
    height += other.height * weight;
    color += other.color * weight;
    normal += other.normal * weight;
    min_y = std::min(min_y, other.min_y);
    max_y = std::max(max_y, other.max_y);
}

void WallSums::add(const WallSums& other, float weight) {
    area += other.area * weight;
    color += other.color * weight;
    normal_moments += other.normal_moments * weight;
}

LeafPrisms rasterize_prisms(const GeometrySource& source, std::span<const Triangle> triangles, const GroundMap& ground,
                            float tile_size, float min_y) {
    return PrismRasterizer(source, triangles, tile_size).rasterize(ground, min_y);
}

PrismGrid merge_prisms(const std::array<const PrismGrid*, 4>& children, bool has_ground) {
    const TopSums empty_top =
        has_ground ? TopSums{1, 0, city_ground_color(CITY_GROUND_MAX_DISTANCE, 1), {0, 1, 0}, 0, 0} : TopSums{};
    const Prism empty_prism{empty_top, empty_top};
    PrismGrid merged(block_map_size * block_map_size);
    for (int z = 0; z < 2 * block_map_size; ++z) {
        for (int x = 0; x < 2 * block_map_size; ++x) {
            const PrismGrid* child = children.at(x / block_map_size + 2 * (z / block_map_size));
            const Prism& child_prism =
                child == nullptr ? empty_prism : (*child)[z % block_map_size * block_map_size + x % block_map_size];
            Prism& prism = merged[z / 2 * block_map_size + x / 2];
            prism.lower.add(child_prism.lower, 0.25F);
            prism.upper.add(child_prism.upper, 0.25F);
            prism.walls.add(child_prism.walls, 0.25F);
            prism.gap_height = std::max(prism.gap_height, child_prism.gap_height);
        }
    }
    return merged;
}

}  // namespace relief::city
