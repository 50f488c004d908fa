// Per-frame LOD selection, streaming and drawing of a city. See docs/cities.md.
#pragma once

#include "city/format/camera_path.hpp"
#include "city/format/view_options.hpp"
#include "city/runtime/city_cache.hpp"
#include "render/layer.hpp"
#include "render/renderer.hpp"

namespace relief::render {

/// Statistics of the last frame.
struct CityStats {
    std::size_t block_map_count = 0;
    std::size_t mesh_count = 0;
    std::size_t pending_count = 0;   ///< resources still loading; another frame is needed while it is nonzero
    std::size_t required_bytes = 0;  ///< GPU memory that the frame requires
    float error = 0;                 ///< screen-space error in pixels; exceeds the limit if the budget is too small
};

class CityLayer : public Layer {
public:
    CityLayer(Renderer& renderer, const std::filesystem::path& file);

    [[nodiscard]] Aabb get_bounds() const override { return city_.get_layout().bounds; }
    void update(gpu::CommandList& commands, const PreparedScene& scene, Camera& camera,
                const FrameOptions& options) override;
    void draw(RenderPassEncoder& encoder) override;
    [[nodiscard]] bool is_streaming() const override { return stats_.pending_count > 0; }

    void set_options(const city::ViewOptions& options) { options_ = options; }
    [[nodiscard]] const CityStats& get_stats() const { return stats_; }
    [[nodiscard]] const std::string& get_attribution() const { return city_.get_table().attribution; }

private:
    enum PipelineKind { blocks, plain, detail, relief, ground, near_ground, far_ground, depth, pipeline_kind_count };

    [[nodiscard]] const GpuMaterial& get_material(PipelineKind pipeline_kind) const;
    /// See shaders/city/node.glsl.
    [[nodiscard]] glm::mat4 make_node_matrix(const city::Tile& tile, glm::vec3 corner, glm::vec3 scale,
                                             float atlas_slot = 0, float extra_parameter = 0) const;
    void raise_near_plane(Camera& camera, const Aabb& entity_bounds, const FrameOptions& options) const;
    /// `is_depth_only` draws without textures or lighting.
    void draw_mesh(RenderPassEncoder& encoder, const city::Tile& tile, bool is_depth_only) const;
    void draw_blocks(RenderPassEncoder& encoder, std::span<const city::Tile> tiles) const;
    void draw_ground(RenderPassEncoder& encoder, std::span<const city::Tile> tiles) const;

    city::CityFile city_;
    std::optional<city::CameraPaths> paths_;
    CityCache cache_;
    std::array<std::array<std::shared_ptr<const GpuMaterial>, pipeline_kind_count>, 2>
        materials_;  ///< [1]: the LOD debug view
    gpu::Sampler linear_sampler_;
    gpu::Sampler nearest_mip_sampler_;
    gpu::Sampler nearest_sampler_;
    gpu::Buffer box_indices_;

    city::ViewOptions options_;
    std::vector<city::Tile> tiles_;
    CityStats stats_;
};

/// The LayerFactory for `city.blocks` files.
std::shared_ptr<Layer> create_city_layer(Renderer& renderer, const std::filesystem::path& file);

/// Returns null if `scene` has no city.
std::shared_ptr<CityLayer> find_city_layer(const PreparedScene& scene);

/// Sets the options for subsequent frames of the city in `scene`, if it has one. Scenes that a Renderer prepared from
/// the same file share the layer, and thus the options. Call it on the thread that renders.
void set_city_options(const PreparedScene& scene, const city::ViewOptions& options);

}  // namespace relief::render
