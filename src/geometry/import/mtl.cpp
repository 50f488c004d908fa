#include "geometry/import/mtl.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>

#include "base/names.hpp"
#include "geometry/import/text_reader.hpp"

namespace relief::mesh_import {
namespace {

class MtlReader {
public:
    MtlReader(std::string_view text, const std::filesystem::path& file, RawModel& model)
        : text_(text, file), directory_(file.parent_path()), model_(model) {}

    void read(const MaterialIndices& material_indices) {
        ModelMaterial* material = nullptr;
        while (text_.next_line()) {
            const std::string key = to_lower(text_.read_token());
            if (key == "newmtl") {
                const auto found = material_indices.find(text_.read_rest_of_line());
                material = found == material_indices.end() ? nullptr : &model_.materials[found->second];
                if (material != nullptr) material->undefined_reason.clear();
                has_dissolve_ = has_roughness_ = false;
            } else if (material != nullptr) {
                read_factor(key, *material);
                read_map(key, *material);
            }
        }
    }

private:
    float read_finite_float() {
        const float value = text_.read_float();
        if (!std::isfinite(value)) text_.fail(std::format("expected a finite number, got {}", value));
        return value;
    }

    float read_fraction() { return std::clamp(read_finite_float(), 0.0F, 1.0F); }

    glm::vec3 read_color() {
        const float red = read_finite_float();
        if (text_.peek_token().empty()) return glm::vec3(red);
        return {red, read_finite_float(), read_finite_float()};
    }

    void read_factor(const std::string& key, ModelMaterial& material) {
        if (key == "kd") material.color = {read_color(), material.color.a};
        if (key == "ke") material.emission = read_color();
        if (key == "pm") material.metallic = read_fraction();
        if (key == "pr") material.roughness = read_fraction();
        if (key == "ns" && !has_roughness_) material.roughness = convert_shininess_to_roughness(read_finite_float());
        if (key == "d") {
            if (text_.peek_token() == "-halo") text_.read_token();
            material.color.a = read_fraction();
        }
        if (key == "tr" && !has_dissolve_) {
            // Some exporters write opacity as Tr. Ignore Tr 1, because a fully transparent material is improbable.
            const float transparency = read_fraction();
            if (transparency < 1) material.color.a = 1 - transparency;
        }
        has_roughness_ |= key == "pr";
        has_dissolve_ |= key == "d";
    }

    void read_map(const std::string& key, ModelMaterial& material) {
        static const std::map<std::string_view, std::optional<ModelTexture> ModelMaterial::*> slots{
            {"map_kd", &ModelMaterial::color_map},     {"map_ke", &ModelMaterial::emission_map},
            {"map_pr", &ModelMaterial::roughness_map}, {"map_pm", &ModelMaterial::metallic_map},
            {"map_d", &ModelMaterial::opacity_map},    {"norm", &ModelMaterial::normal_map},
            {"map_kn", &ModelMaterial::normal_map}};
        const bool is_displacement = key == "disp" || key == "map_disp";
        if (const auto slot = slots.find(key); slot != slots.end()) {
            material.*slot->second = read_texture(material);
        } else if (is_displacement || key == "bump" || key == "map_bump") {
            if (const auto map = read_texture(material)) add_bump_map(model_, material, *map, is_displacement);
        }
    }

    /// Reads one to three numbers. The third applies only to 3D textures, and is discarded.
    glm::vec2 read_option_vector(float default_value) {
        glm::vec3 value(read_finite_float(), default_value, default_value);
        for (int i = 1; i < 3 && parse_float(text_.peek_token()); ++i) value[i] = read_finite_float();
        return value;
    }

    /// Reads a texture statement: options, then a file name that may contain spaces.
    std::optional<ModelTexture> read_texture(ModelMaterial& material) {
        constexpr auto ignored = std::to_array<std::string_view>(
            {"-blendu", "-blendv", "-boost", "-cc", "-colorspace", "-imfchan", "-texres", "-type"});
        ModelTexture map;
        glm::vec2 offset(0);
        glm::vec2 scale(1);
        const auto consume_option = [this](std::string_view option) {
            return text_.peek_token() == option && !text_.read_token().empty();
        };
        while (true) {
            if (consume_option("-o")) {
                offset = read_option_vector(0);
            } else if (consume_option("-s")) {
                scale = read_option_vector(1);
            } else if (consume_option("-t") || consume_option("-mm")) {
                read_option_vector(0);
            } else if (consume_option("-bm")) {
                material.normal_scale = read_finite_float();
            } else if (consume_option("-clamp")) {
                if (text_.read_token() == "on") map.sampler.wrap_modes = WrapMode::clamp;
            } else if (std::ranges::any_of(ignored, consume_option)) {
                text_.read_token();
            } else {
                break;
            }
        }
        const std::string_view name = text_.read_rest_of_line();
        if (name.empty()) return std::nullopt;
        map.image = add_image_file(model_, resolve_file_reference(directory_, name));
        map.texture_from_uv = convert_bottom_left_transform(scale, offset);
        return map;
    }

    TextReader text_;
    std::filesystem::path directory_;
    RawModel& model_;
    bool has_dissolve_ = false;
    bool has_roughness_ = false;
};

}  // namespace

void read_mtl(std::string_view bytes, const std::filesystem::path& file, const MaterialIndices& material_indices,
              RawModel& model) {
    MtlReader(bytes, file, model).read(material_indices);
}

}  // namespace relief::mesh_import
