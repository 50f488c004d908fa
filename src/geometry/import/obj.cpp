#include <algorithm>
#include <format>
#include <set>

#include "base/files.hpp"
#include "geometry/import/mtl.hpp"
#include "geometry/import/text_reader.hpp"
#include "relief/image.hpp"

namespace relief::mesh_import {
namespace fs = std::filesystem;
namespace {

constexpr std::uint32_t invalid_index = ~0U;
constexpr glm::vec4 no_color(0);
constexpr std::string_view unnamed_material = "default";

bool is_file(const fs::path& path) {
    std::error_code error_code;
    return fs::is_regular_file(path, error_code);
}

/// Counts triangles before parsing or allocating, so that an oversized file is rejected quickly.
void precheck_triangle_count(std::string_view bytes, const fs::path& file) {
    if (bytes.size() / 2 <= max_model_triangles) return;  // each triangle takes at least 2 bytes
    std::size_t triangle_count = 0;
    for (TextReader text(bytes, file); text.next_line();) {
        if (text.read_token() != "f" || text.read_token().empty() || text.read_token().empty()) continue;
        while (!text.read_token().empty()) ++triangle_count;
        check_triangle_count(triangle_count);
    }
}

/// Assigns one vertex index to each combination of position, UV and normal that the faces use.
class VertexIndexMap {
public:
    struct Key {
        std::uint32_t position = invalid_index;
        std::uint32_t uv = invalid_index;
        std::uint32_t normal = invalid_index;
        bool operator==(const Key&) const = default;
    };

    /// Returns the vertex index of `key`. A new key is assigned `new_index`.
    std::uint32_t find_or_add(const Key& key, std::uint32_t new_index) {
        if (key.position >= chain_heads_.size()) chain_heads_.resize(key.position + 1, invalid_index);
        // Search only the last 8 vertices at this position. generate_tangents() welds any remaining duplicates.
        std::uint32_t vertex_index = chain_heads_[key.position];
        for (int probe_count = 0; probe_count < 8 && vertex_index != invalid_index;
             ++probe_count, vertex_index = entries_[vertex_index].second) {
            if (entries_[vertex_index].first == key) return vertex_index;
        }
        entries_.emplace_back(key, chain_heads_[key.position]);
        return chain_heads_[key.position] = new_index;
    }

    [[nodiscard]] const Key& get_key(std::uint32_t vertex_index) const { return entries_[vertex_index].first; }

private:
    std::vector<std::uint32_t> chain_heads_;              // per position: the latest vertex
    std::vector<std::pair<Key, std::uint32_t>> entries_;  // per vertex: key, previous vertex at its position
};

class ObjReader {
public:
    ObjReader(std::string_view bytes, const fs::path& file)
        : text_(bytes, file), file_(file), mesh_{.name = file.stem().string()} {}

    RawModel read() {
        while (text_.next_line()) read_statement(text_.read_token());
        if (!has_smoothing_) mesh_.smoothing_groups.clear();
        if (!colors_.empty()) apply_vertex_colors();
        read_materials();
        model_.instances = {{.name = mesh_.name}};
        model_.raw_meshes.push_back(std::move(mesh_));
        return std::move(model_);
    }

private:
    void read_statement(std::string_view key) {
        if (key == "v") {
            read_position();
        } else if (key == "vt") {
            const float u = text_.read_float();
            uvs_.push_back(convert_bottom_left_uv(u, text_.read_optional_float().value_or(0)));
        } else if (key == "vn") {
            normals_.push_back({text_.read_float(), text_.read_float(), text_.read_float()});
        } else if (key == "f") {
            read_face();
        } else if (key == "usemtl") {
            material_name_ = text_.read_rest_of_line();
            material_ = -1;
        } else if (key == "mtllib") {
            const std::string_view names = text_.read_rest_of_line();
            if (!names.empty() && seen_libraries_.insert(names).second) libraries_.push_back(names);
        } else if (key == "s") {
            const std::string_view group = text_.read_token();
            smoothing_group_ = group == "on" ? 1 : 0;
            std::from_chars(group.data(), group.data() + group.size(), smoothing_group_);
            has_smoothing_ = true;
        }
    }

    /// After x, y and z, three more numbers are a color. A single number is a weight, which only curves use.
    void read_position() {
        positions_.push_back({text_.read_float(), text_.read_float(), text_.read_float()});
        const std::optional<float> red = text_.read_optional_float();
        const std::optional<float> green = text_.read_optional_float();
        if (!red || !green) return;
        colors_.resize(positions_.size(), no_color);
        colors_.back() = {*red, *green, text_.read_float(), 1};
    }

    /// Colors range from 0 to 1 or from 0 to 255. A dark color fits both, so the range is detected over the whole file.
    void apply_vertex_colors() {
        const auto exceeds_unit_range = [](glm::vec4 color) { return std::max({color.r, color.g, color.b}) > 1.5F; };
        const float max_value = std::ranges::any_of(colors_, exceeds_unit_range) ? 255 : 1;
        colors_.resize(positions_.size(), no_color);
        for (std::uint32_t vertex_index = 0; vertex_index < mesh_.vertices.size(); ++vertex_index) {
            const glm::vec4 color = colors_[vertex_indices_.get_key(vertex_index).position];
            if (color == no_color) continue;
            for (int i = 0; i < 3; ++i) mesh_.vertices[vertex_index].color[i] = linear_from_srgb(color[i] / max_value);
        }
    }

    /// Consumes one index and the following slash from `rest`. Negative indices are relative to `count`.
    std::uint32_t consume_index(std::string_view& rest, std::size_t count, std::string_view attribute_name) const {
        if (rest.empty() || rest.front() == '/') {
            rest.remove_prefix(rest.empty() ? 0 : 1);
            return invalid_index;
        }
        const char* const rest_end = rest.data() + rest.size();
        std::int64_t index = 0;
        const auto [end, error_code] = std::from_chars(rest.data() + (rest.front() == '+'), rest_end, index);
        if (error_code != std::errc() || (end != rest_end && *end != '/')) {
            text_.fail(std::format("'{}' is not a valid index", make_printable(rest)));
        }
        rest = {end == rest_end ? rest_end : end + 1, rest_end};
        const auto signed_count = static_cast<std::int64_t>(count);
        if (index == 0 || index > signed_count || index < -signed_count) {
            text_.fail(
                std::format("{} index {} is out of range (1-based; {} defined so far)", attribute_name, index, count));
        }
        return index > 0 ? index - 1 : signed_count + index;
    }

    std::uint32_t get_or_add_vertex(std::string_view token) {
        const VertexIndexMap::Key key{consume_index(token, positions_.size(), "vertex"),
                                      consume_index(token, uvs_.size(), "texture coordinate"),
                                      consume_index(token, normals_.size(), "normal")};
        if (key.position == invalid_index) text_.fail("face corner has no vertex index");
        const std::uint32_t vertex_index = vertex_indices_.find_or_add(key, mesh_.vertices.size());
        if (vertex_index == mesh_.vertices.size()) {
            Vertex& vertex = mesh_.vertices.emplace_back(initial_vertex);
            vertex.position = positions_[key.position];
            if (key.uv != invalid_index) vertex.uv = vertex.second_uv = uvs_[key.uv];
            if (key.normal != invalid_index) vertex.normal = normals_[key.normal];
        }
        return vertex_index;
    }

    void read_face() {
        if (mesh_.vertices.empty()) mesh_.vertices.reserve(std::max({positions_.size(), uvs_.size(), normals_.size()}));
        corners_.clear();
        for (auto token = text_.read_token(); !token.empty(); token = text_.read_token())
            corners_.push_back(get_or_add_vertex(token));
        if (corners_.size() < 3) text_.fail(std::format("face must have at least 3 vertices, got {}", corners_.size()));
        if (material_ < 0) {
            const auto [entry, is_new] = material_indices_.try_emplace(material_name_, material_indices_.size());
            if (is_new) model_.materials.push_back({.name = std::string(material_name_)});
            material_ = entry->second;
        }
        add_polygon(mesh_, corners_);
        for (std::size_t i = 2; i < corners_.size(); ++i) {
            mesh_.triangle_materials.push_back(material_);
            mesh_.smoothing_groups.push_back(smoothing_group_);
        }
    }

    /// Resolves the argument of `mtllib`, which is either one file name that contains spaces, or several file names.
    [[nodiscard]] std::vector<fs::path> resolve_library_files(std::string_view names) const {
        const fs::path single_file = resolve_file_reference(file_.parent_path(), names);
        if (is_file(single_file)) return {single_file};
        std::vector<fs::path> files;
        TextReader list(names, file_);
        for (auto name = list.read_token(); !name.empty(); name = list.read_token())
            files.push_back(resolve_file_reference(file_.parent_path(), name));
        if (std::ranges::none_of(files, is_file)) files.insert(files.begin(), single_file);
        return files;
    }

    /// OBJ files are often distributed without their MTL files, so a missing one only leaves materials at their
    /// defaults.
    void read_materials() {
        for (const std::string_view names : libraries_)
            std::ranges::move(resolve_library_files(names), std::back_inserter(model_.source_files));
        const std::vector<fs::path> files = model_.source_files;
        const auto missing = std::ranges::find_if_not(files, is_file);
        for (ModelMaterial& material : model_.materials) {
            if (missing != files.end()) {
                material.undefined_reason = missing->filename().string() + " is missing";
            } else if (!files.empty() && material.name != unnamed_material) {
                material.undefined_reason =
                    std::format("{} does not define '{}'", files[0].filename().string(), material.name);
            }
        }
        for (const fs::path& file : files) {
            if (is_file(file)) read_mtl(read_file(file), file, material_indices_, model_);
        }
        for (ModelMaterial& material : model_.materials) finalize_material(material);
    }

    TextReader text_;
    fs::path file_;
    RawModel model_;
    RawMesh mesh_;
    std::vector<glm::vec3> positions_;
    std::vector<glm::vec4> colors_;
    std::vector<glm::vec2> uvs_;
    std::vector<glm::vec3> normals_;
    VertexIndexMap vertex_indices_;
    std::vector<std::uint32_t> corners_;
    std::vector<std::string_view> libraries_;
    std::set<std::string_view> seen_libraries_;
    MaterialIndices material_indices_;
    std::string_view material_name_ = unnamed_material;
    int material_ = -1;  // -1 until a face uses material_name_
    int smoothing_group_ = 0;
    bool has_smoothing_ = false;
};

}  // namespace

RawModel read_obj(std::string_view bytes, const fs::path& file) {
    precheck_triangle_count(bytes, file);
    return ObjReader(bytes, file).read();
}

}  // namespace relief::mesh_import
