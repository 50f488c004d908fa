#include "city/build/model_source.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include <glm/glm.hpp>

#include "base/parallel.hpp"

namespace relief::city {
namespace {

constexpr double target_triangles_per_leaf = 2000;

struct InstanceRecord {
    int first_primitive = 0;
    MeshInstance instance;
    glm::mat3 normal_matrix{1};
    bool is_mirrored = false;
    std::uint32_t texture_set = 0;
};

struct InstancedModel {
    Model model;
    std::vector<InstanceRecord> records;

    [[nodiscard]] Triangle get_triangle(int primitive) const {
        const auto record = std::ranges::upper_bound(records, primitive, {}, &InstanceRecord::first_primitive) - 1;
        const Mesh& mesh = model.meshes[record->instance.mesh];
        const ModelMaterial& material = model.materials[mesh.material];
        const ModelTexture map = material.color_map.value_or(ModelTexture{});
        Triangle result{.material = {record->texture_set}, .object_id = static_cast<std::uint32_t>(mesh.material)};
        for (int i = 0; i < 3; ++i) {
            const Vertex& vertex = mesh.vertices[mesh.indices[3 * (primitive - record->first_primitive) + i]];
            const glm::vec3 normal = record->normal_matrix * vertex.normal;
            result.vertices.at(record->is_mirrored ? 2 - i : i) = {
                record->instance.model_from_mesh * glm::vec4(vertex.position, 1),
                glm::length(normal) > 0 ? glm::normalize(normal) : glm::vec3(0, 1, 0),
                map.texture_from_uv * glm::vec3(map.second_uv ? vertex.second_uv : vertex.uv, 1),
                glm::clamp(material.color * vertex.color, 0.0F, 1.0F)};
        }
        return result;
    }
};

/// A null `image` gives a 1 × 1 white texture.
TextureSet load_texture_set(const ModelImage* image) {
    CityMaterial material{.color = Image(1, 1, 3)};
    std::ranges::fill(material.color.bytes, 255);
    if (image != nullptr) {
        const Image decoded = image->file.empty() ? decode_image(image->bytes, image->name) : read_image(image->file);
        const ImageInfo size = fit_extent(decoded, max_model_texture_size);
        material.color = resize_image(convert_image(decoded, 3, ComponentType::u8, ColorSpace::srgb), size.width,
                                      size.height, ColorSpace::srgb);
    }
    return make_texture_set({&material, 1});
}

}  // namespace

GeometrySource make_geometry_source(Model model, const Progress& progress) {
    const auto instanced_model = std::make_shared<InstancedModel>(InstancedModel{std::move(model)});
    std::vector<const ModelImage*> images;
    int primitive_count = 0;
    for (const MeshInstance& instance : instanced_model->model.instances) {
        const Mesh& mesh = instanced_model->model.meshes[instance.mesh];
        const std::optional<ModelTexture>& map = instanced_model->model.materials[mesh.material].color_map;
        const ModelImage* image = map ? &instanced_model->model.images[map->image] : nullptr;
        const auto set = static_cast<std::uint32_t>(std::ranges::find(images, image) - images.begin());
        if (set == images.size()) images.push_back(image);
        const glm::mat3 linear_transform(instance.model_from_mesh);
        const bool is_mirrored = glm::determinant(linear_transform) < 0;
        const glm::mat3 cofactors(glm::cross(linear_transform[1], linear_transform[2]),
                                  glm::cross(linear_transform[2], linear_transform[0]),
                                  glm::cross(linear_transform[0], linear_transform[1]));
        instanced_model->records.push_back(
            {primitive_count, instance, is_mirrored ? -cofactors : cofactors, is_mirrored, set});
        primitive_count += static_cast<int>(mesh.indices.size() / 3);
    }

    GeometrySource source;
    source.color_samplers.resize(images.size());
    source.texture_sets.resize(images.size());
    std::atomic<int> completed_count = 0;
    parallel_each(static_cast<int>(images.size()), [&](int i) {
        progress.update("Reading textures", static_cast<float>(completed_count++) / static_cast<float>(images.size()));
        const TextureSet set = load_texture_set(images[i]);
        source.color_samplers[i] = ColorSampler(set);
        source.texture_sets[i] = pack_chunk(set);
    });
    source.primitive_bounds.resize(primitive_count);
    parallel_ranges(primitive_count, [&](int begin, int end) {
        for (int i = begin; i < end; ++i) {
            for (const TriangleVertex& vertex : instanced_model->get_triangle(i).vertices)
                source.primitive_bounds[i].extend(vertex.position);
        }
    });
    source.add_triangles = [instanced_model](int primitive, std::vector<Triangle>& triangles) {
        triangles.push_back(instanced_model->get_triangle(primitive));
    };

    // The root is 1% wider than the model, so that rounding never adds a quadtree level.
    const glm::vec3 size = instanced_model->model.bounds.max - instanced_model->model.bounds.min;
    const double levels =
        std::max(std::ceil(std::log2(std::max(primitive_count, 1) / target_triangles_per_leaf) / 2), 2.0);
    source.leaf_size = static_cast<float>(1.01 * std::max({size.x, size.z, size.y / 16, 1e-3F}) / std::exp2(levels));
    return source;
}

}  // namespace relief::city
