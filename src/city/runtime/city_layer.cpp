#include "city/runtime/city_layer.hpp"

#include <algorithm>
#include <format>

#include <glm/glm.hpp>

#include "city/format/shared.hpp"
#include "relief/semantics.h"
#include "render/gpu_scene.hpp"

namespace relief::render {
namespace {

using city::LodRepresentation;
using city::Tile;

/// Box corner i is at (i & 1, i >> 1 & 1, i >> 2). The first two triangles are an upward-facing ground quad.
constexpr auto box_index_data = std::to_array<std::uint32_t>({0, 4, 5, 0, 5, 1,  //
                                                              2, 6, 7, 2, 7, 3, 4, 5, 7, 4, 7, 6, 1, 0, 2, 1, 2, 3,
                                                              5, 1, 3, 5, 3, 7, 0, 4, 6, 0, 6, 2, 0, 1, 5, 0, 5, 4});
constexpr std::size_t ground_quad_bytes = 6 * sizeof(std::uint32_t);

/// Measured in docs/performance/cities.md: triangles dominate the cost in software, and ray marching on a GPU.
constexpr glm::vec2 software_block_map_thresholds(0.5, 48);
constexpr glm::vec2 gpu_block_map_thresholds(128);

ShaderOverrides make_city_shaders(const std::string& name, VertexLayout layout, CullMode cull, Defines defines = {}) {
    return {"city/" + name + ".vert", "city/" + name + ".frag", std::move(defines), std::move(layout), cull};
}

/// Whether `box` intersects the view frustum or could cast a shadow into it. No receiver lies below `min_y`.
bool is_visible_or_caster(const Aabb& box, const View& view, std::span<const Light> lights, float min_y) {
    return view.intersects_frustum(box) || std::ranges::any_of(lights, [&](const Light& light) {
               if (light.type != LightType::directional)
                   return !light.range || compute_distance(box, light.position) < *light.range;
               const glm::vec3 shadow_offset =
                   light.direction * ((box.max.y - min_y) / std::max(-light.direction.y, 0.05F));
               return view.intersects_frustum(
                   {box.min + glm::min(shadow_offset, 0.0F), box.max + glm::max(shadow_offset, 0.0F)});
           });
}

}  // namespace

CityLayer::CityLayer(Renderer& renderer, const std::filesystem::path& file)
    : city_(file),
      cache_(city_),
      linear_sampler_(renderer.get_device(), {.max_anisotropy = renderer.get_device().get_info().is_software ? 1 : 8}),
      nearest_mip_sampler_(renderer.get_device(), {.mip_filter = VK_SAMPLER_MIPMAP_MODE_NEAREST}),
      nearest_sampler_(renderer.get_device(), {VK_FILTER_NEAREST, VK_SAMPLER_MIPMAP_MODE_NEAREST}),
      box_indices_(renderer.get_device(), {"city box", sizeof box_index_data, gpu::MemoryUsage::upload}) {
    std::ranges::copy(box_index_data, box_indices_.as_span<std::uint32_t>().begin());
    using city::DetailVertex;
    const VertexLayout packed{{{RELIEF_POSITION, VK_FORMAT_R32G32B32_UINT}}, {sizeof(city::PlainVertex)}};
    const VertexLayout textured{{{RELIEF_POSITION, VK_FORMAT_R16G16B16A16_UINT},
                                 {RELIEF_TEXCOORD, VK_FORMAT_R32G32_SFLOAT, offsetof(DetailVertex, uv)},
                                 {RELIEF_COLOR, VK_FORMAT_R8G8B8A8_UNORM, offsetof(DetailVertex, tint)},
                                 {RELIEF_NORMAL, VK_FORMAT_R8G8B8A8_SNORM, offsetof(DetailVertex, normal)}},
                                {sizeof(DetailVertex)}};
    // Imported models often have open meshes or inconsistent winding.
    const CullMode cull = city_.get_layout().has_ground != 0 ? CullMode::back : CullMode::none;
    const Defines relief_defines{{"CITY_RELIEF", std::format("{}", city::relief_max_pixel_size)}, {"EMISSION", "1"}};
    const std::array<ShaderOverrides, pipeline_kind_count> shader_overrides{
        make_city_shaders("blocks", {}, CullMode::back),
        make_city_shaders("plain", packed, cull),
        make_city_shaders("detail", textured, cull),
        make_city_shaders("detail", textured, cull, relief_defines),
        make_city_shaders("ground", {}, CullMode::back),
        make_city_shaders("ground", {}, CullMode::back, relief_defines),
        make_city_shaders("ground", {}, CullMode::back, {{"CITY_HAZE", "1"}, {"EMISSION", "1"}}),
        ShaderOverrides{"city/detail.vert", "city/depth.frag", relief_defines, textured, cull}};
    const auto base_material = std::make_shared<ResolvedMaterial>("city");
    for (int pipeline_kind = 0; pipeline_kind < pipeline_kind_count; ++pipeline_kind) {
        ShaderOverrides shaders = shader_overrides.at(pipeline_kind);
        materials_[0].at(pipeline_kind) = renderer.prepare(base_material, shaders);
        shaders.defines.emplace("SHOW_LEVELS", "1");
        materials_[1].at(pipeline_kind) = renderer.prepare(base_material, shaders);
    }
}

const GpuMaterial& CityLayer::get_material(PipelineKind pipeline_kind) const {
    return *materials_.at(options_.show_levels ? 1 : 0).at(pipeline_kind);
}

void CityLayer::update(gpu::CommandList& commands, const PreparedScene& scene, Camera& camera,
                       const FrameOptions& options) {
    if (options_.path && !paths_) paths_.emplace(city_);
    if (options_.path) camera = paths_->get_camera(*options_.path, options.time);

    View view(camera, {options.width, options.height});
    // Widen the frustum: samples lie up to half a pixel outside the image, and proxy boxes extend beyond their nodes.
    view.set_frustum(-1.0F - 4.0F / glm::vec2(view.size), 1.0F + 4.0F / glm::vec2(view.size));
    std::vector<Light> shadow_lights;
    std::ranges::copy_if(scene.lighting.lights, std::back_inserter(shadow_lights), &Light::shadows);
    const float min_y = std::min(get_bounds().min.y, scene.gpu_scene->bounds.min.y);
    const float pixel_size = 2 / (view.clip_from_view[1][1] * static_cast<float>(options.height));
    const city::LodView lod_view{
        camera.position, camera.ortho ? 0 : pixel_size, camera.ortho ? pixel_size : 0,
        [&](const Aabb& box) { return is_visible_or_caster(box, view, shadow_lights, min_y); },
        commands.get_device().get_info().is_software ? software_block_map_thresholds : gpu_block_map_thresholds};
    const city::MemoryBudget budget =
        CityCache::make_budget(commands.get_device(), static_cast<std::size_t>(options_.budget_mib) << 20);
    const city::LodSelection selection(city_, lod_view, options_, budget);
    const std::vector<city::Resource> required = selection.get_required_resources();

    stats_ = {.pending_count = cache_.update(commands, required, budget, options_.is_streaming),
              .error = selection.get_max_error()};
    tiles_ = selection.get_tiles([&](city::Resource resource) { return cache_.contains(resource); });
    for (const city::Resource resource : required) stats_.required_bytes += resource.get_gpu_bytes(city_);
    for (const Tile& tile : tiles_) {
        if (tile.node >= 0)
            ++(tile.representation == LodRepresentation::blocks ? stats_.block_map_count : stats_.mesh_count);
    }
    if (!camera.ortho) raise_near_plane(camera, scene.gpu_scene->bounds, options);
}

/// Depth precision grows with the near distance. Aerial views need it to separate roofs from the ground.
void CityLayer::raise_near_plane(Camera& camera, const Aabb& entity_bounds, const FrameOptions& options) const {
    float clearance = city_.get_layout().has_ground != 0 ? std::abs(camera.position.y) : camera.far;
    if (!entity_bounds.empty()) clearance = std::min(clearance, compute_distance(entity_bounds, camera.position));
    for (const Tile& tile : tiles_) clearance = std::min(clearance, compute_distance(tile.bounds, camera.position));
    const float slope = std::tan(glm::radians(camera.fov) / 2);
    const float aspect = camera.aspect.value_or(static_cast<float>(options.width) / static_cast<float>(options.height));
    const float min_view_depth = clearance / glm::length(glm::vec3(slope * aspect, slope, 1));
    camera.near = std::max(camera.near, std::min(min_view_depth, camera.far) / 2);
}

glm::mat4 CityLayer::make_node_matrix(const Tile& tile, glm::vec3 corner, glm::vec3 scale, float atlas_slot,
                                      float extra_parameter) const {
    const float level = tile.node < 0 || tile.representation == LodRepresentation::detail
                            ? 0
                            : static_cast<float>(city_.get_node(tile.node).level + 1);
    return {{scale.x, 0, 0, atlas_slot}, {0, scale.y, 0, level}, {0, 0, scale.z, extra_parameter}, {corner, 1}};
}

void CityLayer::draw(RenderPassEncoder& encoder) {
    std::vector<Tile> visible;
    std::ranges::copy_if(tiles_, std::back_inserter(visible),
                         [&](const Tile& tile) { return encoder.get_view().intersects_frustum(tile.bounds); });
    // Depth prepass for relief, since street-level views have high overdraw.
    for (const Tile& tile : visible) {
        if (tile.has_relief && !encoder.is_shadow_pass()) draw_mesh(encoder, tile, true);
    }
    for (const Tile& tile : visible) {
        if (tile.node >= 0) draw_mesh(encoder, tile, encoder.is_shadow_pass());
    }
    draw_blocks(encoder, visible);
    if (city_.get_layout().has_ground != 0 && !encoder.is_shadow_pass()) draw_ground(encoder, visible);
}

void CityLayer::draw_mesh(RenderPassEncoder& encoder, const Tile& tile, bool is_depth_only) const {
    const CityCache::Entry& entry = cache_.at({tile.node, tile.representation});
    if (entry.mesh.streams.empty()) return;
    Aabb box = tile.bounds;
    box.min.y = get_bounds().min.y;
    box.max.y = get_bounds().max.y;
    const glm::mat4 transform = make_node_matrix(tile, box.min, (box.max - box.min) / 65535.0F);
    if (tile.representation != LodRepresentation::detail)
        return encoder.draw({entry.mesh, get_material(plain), {&transform, 1}});
    if (is_depth_only) return encoder.draw({entry.mesh, get_material(depth), {&transform, 1}});

    const bool is_traced = tile.has_relief;
    GpuMesh submesh = entry.mesh;
    for (const city::Part& part : entry.parts) {
        const CityCache::Entry& set =
            cache_.at({static_cast<int>(is_traced ? city::relief_texture_set : part.texture_set)});
        const std::array<gpu::Binding, 3> bindings{{{"city_colors", set.colors, linear_sampler_},
                                                    {"city_cones", set.cones, nearest_mip_sampler_},
                                                    {"city_depths", set.depths, nearest_sampler_}}};
        submesh.indices =
            entry.mesh.indices.slice(part.first_index * submesh.index_size, part.index_count * submesh.index_size);
        encoder.draw({submesh, get_material(is_traced ? relief : detail), {&transform, 1}, bindings});
    }
}

void CityLayer::draw_blocks(RenderPassEncoder& encoder, std::span<const Tile> tiles) const {
    const View& view = encoder.get_view();
    const glm::vec4 depth_plane(view.get_forward(), -glm::dot(view.get_forward(), view.get_position()));
    const float pixel_size = 2 / (view.clip_from_view[1][1] * static_cast<float>(view.size.y));
    std::vector<glm::mat4> transforms;
    for (const Tile& tile : tiles) {
        if (tile.node < 0 || tile.representation != LodRepresentation::blocks) continue;
        const glm::vec3 scale = (tile.bounds.max - tile.bounds.min) / glm::vec3(CITY_BLOCK_SIZE, 254, CITY_BLOCK_SIZE);
        // Without a ground plane, a skirt closes the gap to a lower neighbor.
        const float skirt = city_.get_layout().has_ground != 0 ? 1 : 2 * scale.x / scale.y;
        const glm::vec2 depths = project_bounds(tile.bounds, depth_plane);
        const float margin =
            (skirt + 1) * scale.y + 2 * pixel_size * (view.is_orthographic() ? 1 : std::max(depths.y, 0.0F));
        const bool intersects_near_plane = depths.x - margin < view.near;
        transforms.push_back(
            make_node_matrix(tile, tile.bounds.min - glm::vec3(0, scale.y, 0), scale,
                             cache_.get_block_maps().get_atlas_slot({tile.node, LodRepresentation::blocks}),
                             intersects_near_plane ? -skirt : skirt));
    }
    const GpuMesh box{"city block maps",
                      {},
                      box_indices_.slice(ground_quad_bytes, sizeof box_index_data - ground_quad_bytes),
                      {glm::vec3(0), {CITY_BLOCK_SIZE, 255, CITY_BLOCK_SIZE}}};
    const gpu::Binding maps("block_maps", cache_.get_block_maps().get_texture(), nearest_sampler_);
    encoder.draw({box, get_material(blocks), transforms, {&maps, 1}});
}

void CityLayer::draw_ground(RenderPassEncoder& encoder, std::span<const Tile> tiles) const {
    std::map<PipelineKind, std::vector<glm::mat4>> transforms;
    const auto add = [&](PipelineKind pipeline_kind, const Tile& tile, float atlas_slot) {
        const glm::vec3 size = tile.bounds.max - tile.bounds.min;
        const float overlap = std::min({size.x, size.z, 4 * city_.get_layout().leaf_size}) / 16;
        transforms[pipeline_kind].push_back(
            make_node_matrix(tile, tile.bounds.min, {size.x, 1, size.z}, atlas_slot, overlap));
    };
    for (const Tile& tile : tiles) {
        if (tile.representation == LodRepresentation::blocks) continue;
        add(tile.has_relief ? near_ground : ground, tile,
            cache_.get_ground_maps().get_atlas_slot({tile.node, tile.representation}));
    }
    // Eight quads extend the ground around the root node, out to the far plane.
    const Aabb root = city_.get_layout().get_node_bounds(city_.get_node(city_.get_root_index()));
    const float ground_extent = std::min(encoder.get_view().far, 64 * (root.max.x - root.min.x));
    const std::array edges{root.min - ground_extent, root.min, root.max, root.max + ground_extent};
    for (const int i : {0, 1, 2, 3, 5, 6, 7, 8}) {
        const Aabb quad_bounds{{edges.at(i % 3).x, 0, edges.at(i / 3).z},
                               {edges.at(i % 3 + 1).x, 0, edges.at(i / 3 + 1).z}};
        add(far_ground, {quad_bounds}, static_cast<float>(-1 - i));
    }
    const GpuMesh ground_quad{"city ground", {}, box_indices_.slice(0, ground_quad_bytes), {glm::vec3(0), {1, 0, 1}}};
    const gpu::Binding maps("ground_maps", cache_.get_ground_maps().get_texture(), nearest_mip_sampler_);
    for (const auto& [pipeline_kind, instances] : transforms)
        encoder.draw({ground_quad, get_material(pipeline_kind), instances, {&maps, 1}});
}

std::shared_ptr<Layer> create_city_layer(Renderer& renderer, const std::filesystem::path& file) {
    return std::make_shared<CityLayer>(renderer, file);
}

std::shared_ptr<CityLayer> find_city_layer(const PreparedScene& scene) {
    for (const std::shared_ptr<Layer>& layer : scene.layers) {
        if (auto city = std::dynamic_pointer_cast<CityLayer>(layer)) return city;
    }
    return nullptr;
}

void set_city_options(const PreparedScene& scene, const city::ViewOptions& options) {
    if (const std::shared_ptr<CityLayer> city = find_city_layer(scene)) city->set_options(options);
}

}  // namespace relief::render
