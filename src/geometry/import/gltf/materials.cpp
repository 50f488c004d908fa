#include <cmath>
#include <format>

#include "geometry/import/gltf/document.hpp"

namespace relief::mesh_import {
namespace {

// glTF samplers use OpenGL's enum values.
constexpr std::size_t gl_nearest = 9728;
constexpr std::size_t gl_clamp_to_edge = 33071;
constexpr std::size_t gl_mirrored_repeat = 33648;

WrapMode parse_wrap_mode(const Json& code) {
    if (code.as_unsigned(0) == gl_clamp_to_edge) return WrapMode::clamp;
    return code.as_unsigned(0) == gl_mirrored_repeat ? WrapMode::mirror : WrapMode::wrap;
}

ModelSampler parse_sampler(const Json& sampler) {
    return {.wrap_modes = {parse_wrap_mode(sampler["wrapS"]), parse_wrap_mode(sampler["wrapT"])},
            .nearest = sampler["magFilter"].as_unsigned(0) == gl_nearest};
}

/// KHR_texture_transform: scale, then rotate counter-clockwise as the image is displayed, then offset.
glm::mat3x2 parse_texture_transform(const Json& transform) {
    const glm::vec2 scale = transform["scale"].as_floats(glm::vec2(1));
    const float angle = transform["rotation"].as_float(0);
    return {scale.x * glm::vec2(std::cos(angle), -std::sin(angle)),
            scale.y * glm::vec2(std::sin(angle), std::cos(angle)), transform["offset"].as_floats(glm::vec2(0))};
}

AlphaMode parse_alpha_mode(const Json& mode) {
    if (mode.as_string() == "MASK") return AlphaMode::mask;
    if (mode.as_string() == "BLEND") return AlphaMode::blend;
    if (mode.as_string("OPAQUE") != "OPAQUE") mode.fail("must be OPAQUE, MASK or BLEND");
    return AlphaMode::opaque;
}

class GltfMaterialReader {
public:
    GltfMaterialReader(GltfDocument& document, Model& model) : document_(document), model_(model) {}

    ModelMaterial read(const Json& entry, std::size_t index) {
        const Json pbr = entry["pbrMetallicRoughness"];
        const float emission_strength =
            entry.get_extension("KHR_materials_emissive_strength")["emissiveStrength"].as_float(1);
        ModelMaterial material{.name = std::string(entry["name"].as_string(std::format("material{}", index))),
                               .color = pbr["baseColorFactor"].as_floats(glm::vec4(1)),
                               .emission = emission_strength * entry["emissiveFactor"].as_floats(glm::vec3(0)),
                               .metallic = pbr["metallicFactor"].as_float(1),
                               .roughness = pbr["roughnessFactor"].as_float(1),
                               .normal_scale = entry["normalTexture"]["scale"].as_float(1),
                               .occlusion_strength = entry["occlusionTexture"]["strength"].as_float(1),
                               .alpha_mode = parse_alpha_mode(entry["alphaMode"]),
                               .alpha_cutoff = entry["alphaCutoff"].as_float(0.5F),
                               .double_sided = entry["doubleSided"].as_bool(),
                               .unlit = static_cast<bool>(entry.get_extension("KHR_materials_unlit")),
                               .color_map = texture(pbr["baseColorTexture"]),
                               .normal_map = texture(entry["normalTexture"]),
                               .metallic_roughness_map = texture(pbr["metallicRoughnessTexture"]),
                               .occlusion_map = texture(entry["occlusionTexture"]),
                               .emission_map = texture(entry["emissiveTexture"])};
        const Json specular_glossiness = entry.get_extension("KHR_materials_pbrSpecularGlossiness");
        if (specular_glossiness && !material.color_map) {
            material.color = specular_glossiness["diffuseFactor"].as_floats(glm::vec4(1));
            material.color_map = texture(specular_glossiness["diffuseTexture"]);
            material.metallic = 0;
            material.roughness = specular_glossiness["specularGlossinessTexture"]
                                     ? 0.5F
                                     : 1 - specular_glossiness["glossinessFactor"].as_float(1);
        }
        return material;
    }

private:
    std::optional<ModelTexture> texture(const Json& texture_info) {
        if (!texture_info) return std::nullopt;
        const Json entry = texture_info["index"].dereference_in(document_["textures"]);
        const Json source = entry["source"];
        if (!source) return std::nullopt;
        const auto [image, is_new] = images_.try_emplace(source.as_unsigned(), model_.images.size());
        if (is_new) model_.images.push_back(document_.read_model_image(source));

        const Json transform = texture_info.get_extension("KHR_texture_transform");
        const Json uv_set = transform["texCoord"] ? transform["texCoord"] : texture_info["texCoord"];
        if (uv_set.as_unsigned(0) > 1) uv_set.fail("must be 0 or 1; only two UV sets are supported");
        ModelTexture map{.image = image->second,
                         .second_uv = uv_set.as_unsigned(0) == 1,
                         .texture_from_uv = parse_texture_transform(transform)};
        if (entry["sampler"]) map.sampler = parse_sampler(entry["sampler"].dereference_in(document_["samplers"]));
        return map;
    }

    GltfDocument& document_;
    Model& model_;
    std::map<std::size_t, int> images_;
};

}  // namespace

void read_materials(GltfDocument& document, Model& model) {
    GltfMaterialReader reader(document, model);
    for (const Json& entry : document["materials"].get_elements()) {
        model.materials.push_back(reader.read(entry, model.materials.size()));
    }
}

}  // namespace relief::mesh_import
