#include "geometry/import/raw_model.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "base/files.hpp"
#include "base/paths.hpp"
#include "relief/image.hpp"

namespace relief::mesh_import {
namespace fs = std::filesystem;
namespace {

/// A missing file is reported when textures are loaded, not here, because the material may still be replaced.
bool is_readable(const ModelImage& image) {
    std::error_code error_code;
    return image.file.empty() || fs::is_regular_file(image.file, error_code);
}

std::string read_image_bytes(const ModelImage& image) {
    return image.file.empty() ? image.bytes : read_file(image.file);
}

/// Normals point out of the surface, so B is much greater than R in a normal map. In a height map they are equal.
bool is_normal_map(const Image& image) {
    if (image.channels < 3) return false;
    constexpr int grid_size = 16;
    float blue_red_difference = 0;
    for (int i = 0; i < grid_size * grid_size; ++i) {
        const int x = i % grid_size * image.width / grid_size;
        const int y = i / grid_size * image.height / grid_size;
        blue_red_difference += std::abs(image.at(x, y, 2) - image.at(x, y, 0));
    }
    return blue_red_difference > 0.1F * grid_size * grid_size;
}

}  // namespace

void check_triangle_count(std::size_t triangle_count) {
    if (triangle_count <= max_model_triangles) return;
    throw ParseError(std::format("triangle count {} exceeds the maximum of {}; simplify the model", triangle_count,
                                 max_model_triangles));
}

void check_instance_count(std::size_t instance_count) {
    if (instance_count <= max_model_instances) return;
    throw ParseError(
        std::format("mesh instance count {} exceeds the maximum of {}", instance_count, max_model_instances));
}

fs::path resolve_file_reference(const fs::path& directory, std::string_view reference) {
    std::error_code error_code;
    for (std::string_view tail = reference;;) {
        fs::path file = resolve_path(directory, tail);
        if (fs::is_regular_file(file, error_code)) return file;
        const std::size_t separator = tail.find_first_of("/\\");
        if (separator == std::string_view::npos) return resolve_path(directory, reference);
        tail.remove_prefix(separator + 1);
    }
}

int add_image_file(RawModel& model, const fs::path& file) {
    const auto [entry, is_new] = model.image_indices.try_emplace(file, model.images.size());
    if (is_new) model.images.push_back({.name = file.filename().string(), .file = file});
    return entry->second;
}

float convert_shininess_to_roughness(float exponent) {
    // Walter et al. 2007: alpha = sqrt(2 / (exponent + 2)), where alpha = roughness².
    return std::pow(2 / (std::max(exponent, 0.0F) + 2), 0.25F);
}

void add_bump_map(RawModel& model, ModelMaterial& material, const ModelTexture& texture, bool is_displacement) {
    const ModelImage& image = model.images[texture.image];
    if (!image.file.empty()) model.source_files.push_back(image.file);
    if (!is_readable(image) || is_normal_map(decode_image(read_image_bytes(image), image.name))) {
        if (!material.normal_map) material.normal_map = texture;
    } else if (is_displacement || !material.height_map) {
        material.height_map = texture;
        material.height_map->is_bump = !is_displacement;
    }
}

void finalize_material(ModelMaterial& material) {
    // Exporters omit a factor, or write 0, when a map replaces it.
    if (material.color_map && glm::vec3(material.color) == glm::vec3(0)) material.color = {1, 1, 1, material.color.a};
    if (material.emission_map && material.emission == glm::vec3(0)) material.emission = glm::vec3(1);
    if (material.roughness_map) material.roughness = 1;
    if (material.metallic_map) material.metallic = 1;

    if (material.color.a < 1) {
        material.alpha_mode = AlphaMode::blend;
    } else if (material.opacity_map) {
        material.alpha_mode = AlphaMode::mask;
    }
    if (material.opacity_map && material.color_map && material.opacity_map->image == material.color_map->image) {
        material.opacity_map.reset();  // opacity is the color map's alpha channel
    }
    // Neither format specifies back-face culling, and their authoring tools render both sides.
    material.double_sided = true;
}

}  // namespace relief::mesh_import
