#include <algorithm>
#include <format>
#include <map>

#include "base/names.hpp"
#include "geometry/import/number_types.hpp"
#include "geometry/import/raw_model.hpp"
#include "geometry/import/text_reader.hpp"
#include "relief/image.hpp"

namespace relief::mesh_import {
namespace {

enum Semantic { x, y, z, nx, ny, nz, u, v, red, green, blue, alpha, corner_list, uv_list, texture_index, unused };

struct Property {
    Semantic semantic = unused;
    NumberType type = NumberType::f32;
    std::optional<NumberType> count_type;  ///< set only for a list property
};

struct Element {
    std::string_view name;
    std::size_t count = 0;
    std::vector<Property> properties;

    [[nodiscard]] bool has_semantic(Semantic semantic) const {
        return std::ranges::contains(properties, semantic, &Property::semantic);
    }
};

Semantic parse_semantic(std::string_view name) {
    static const std::map<std::string_view, Semantic> semantics{{"x", x},
                                                                {"y", y},
                                                                {"z", z},
                                                                {"nx", nx},
                                                                {"ny", ny},
                                                                {"nz", nz},
                                                                {"s", u},
                                                                {"t", v},
                                                                {"u", u},
                                                                {"v", v},
                                                                {"texture_u", u},
                                                                {"texture_v", v},
                                                                {"red", red},
                                                                {"green", green},
                                                                {"blue", blue},
                                                                {"alpha", alpha},
                                                                {"diffuse_red", red},
                                                                {"diffuse_green", green},
                                                                {"diffuse_blue", blue},
                                                                {"vertex_indices", corner_list},
                                                                {"vertex_index", corner_list},
                                                                {"texcoord", uv_list},
                                                                {"texnumber", texture_index}};
    const auto found = semantics.find(name);
    return found == semantics.end() ? unused : found->second;
}

class PlyReader {
public:
    PlyReader(std::string_view bytes, const std::filesystem::path& file)
        : text_(bytes, file), directory_(file.parent_path()), mesh_{.name = file.stem().string()} {}

    RawModel read() {
        read_header();
        std::size_t face_count = 0;
        for (const Element& element : elements_) face_count += element.name == "face" ? element.count : 0;
        if (face_count == 0) throw ParseError("has no faces; points and lines are not supported");
        check_triangle_count(face_count);
        for (const Element& element : elements_) read_element(element);
        model_.instances = {{.name = mesh_.name}};
        model_.raw_meshes.push_back(std::move(mesh_));
        return std::move(model_);
    }

private:
    NumberType read_type() {
        constexpr auto names = std::to_array<std::string_view>({"char", "uchar", "short", "ushort", "int", "uint",
                                                                "float", "double", "int8", "uint8", "int16", "uint16",
                                                                "int32", "uint32", "float32", "float64"});
        const std::string_view name = text_.read_token();
        const auto* const found = std::ranges::find(names, name);
        if (found == names.end()) text_.fail(std::format("unknown property type '{}'", make_printable(name)));
        return static_cast<NumberType>((found - names.begin()) % 8);
    }

    void read_property() {
        if (elements_.empty()) text_.fail("property declared before any element");
        Property& property = elements_.back().properties.emplace_back();
        if (text_.peek_token() == "list") {
            text_.read_token();
            property.count_type = read_type();
        }
        property.type = read_type();
        property.semantic = parse_semantic(text_.read_token());
    }

    void read_header() {
        if (!text_.next_line() || to_lower(text_.read_token()) != "ply") throw ParseError("is not a PLY file");
        while (text_.next_line()) {
            const std::string_view key = text_.read_token();
            if (key == "end_header") {
                body_ = text_.get_text_after_line();
                return;
            }
            if (key == "format") {
                const std::string_view format = text_.read_token();
                is_ascii_ = format == "ascii";
                is_big_endian_ = format == "binary_big_endian";
                if (!is_ascii_ && !is_big_endian_ && format != "binary_little_endian")
                    text_.fail(std::format("unknown format '{}'", make_printable(format)));
            } else if (key == "element") {
                elements_.push_back({text_.read_token(), to_index(read_ascii_index())});
            } else if (key == "property") {
                read_property();
            } else if (key == "comment" && text_.read_token() == "TextureFile") {
                const ModelTexture map{
                    add_image_file(model_, resolve_file_reference(directory_, text_.read_rest_of_line()))};
                const std::string name = model_.materials.empty() ? "default" : model_.images[map.image].name;
                model_.materials.push_back({.name = name, .double_sided = true, .color_map = map});
            }
        }
        throw ParseError("is truncated: end_header is missing");
    }

    /// Parses as an integer where possible, because a float cannot represent indices above 2^24 exactly.
    double read_ascii_index() {
        const std::string_view token = text_.peek_token();
        std::uint32_t integer = 0;
        const auto [end, error_code] = std::from_chars(token.data(), token.data() + token.size(), integer);
        if (error_code != std::errc() || end != token.data() + token.size()) return text_.read_float();
        text_.read_token();
        return integer;
    }

    double read_number(NumberType type) {
        if (is_ascii_) {
            while (text_.peek_token().empty()) {
                if (!text_.next_line()) throw ParseError("is truncated");
            }
            return type < NumberType::f32 ? read_ascii_index() : text_.read_float();
        }
        const std::size_t size = get_byte_size(type);
        if (size > body_.size()) throw ParseError("is truncated");
        const char* const bytes = body_.data();
        body_.remove_prefix(size);
        if (!is_big_endian_) return load_number(bytes, type);
        std::array<char, 8> swapped{};
        std::reverse_copy(bytes, bytes + size, swapped.begin());
        return load_number(swapped.data(), type);
    }

    void read_list(const Property& property) {
        const std::uint32_t count = to_index(read_number(*property.count_type));
        if (count > body_.size()) throw ParseError("is truncated");
        if (property.semantic == corner_list) check_triangle_count(mesh_.indices.size() / 3 + std::max(count, 2U) - 2);
        for (std::uint32_t i = 0; i < count; ++i) {
            const double number = read_number(property.type);
            if (property.semantic == corner_list) corners_.push_back(to_index(number));
            if (property.semantic == uv_list) corner_uvs_.push_back(static_cast<float>(number));
        }
    }

    void read_element(const Element& element) {
        if (element.properties.empty()) return;
        if (element.count > body_.size() / element.properties.size()) throw ParseError("is truncated");
        const bool is_vertex = element.name == "vertex";
        const bool is_face = element.name == "face";
        const bool has_color = element.has_semantic(red);
        if (is_vertex) mesh_.vertices.reserve(element.count);
        if (is_face) shared_vertex_count_ = mesh_.vertices.size();
        values_.fill(0);
        values_[v] = values_[red] = values_[green] = values_[blue] = values_[alpha] = 1;
        for (std::size_t i = 0; i < element.count; ++i) {
            corners_.clear();
            corner_uvs_.clear();
            for (const Property& property : element.properties) {
                if (property.count_type) {
                    read_list(property);
                    continue;
                }
                const bool is_color = property.semantic >= red && property.semantic <= alpha;
                const double number = read_number(property.type);
                values_[property.semantic] =
                    static_cast<float>(is_color ? number / get_normalization_scale(property.type) : number);
            }
            if (is_vertex) add_vertex(has_color);
            if (is_face) add_face(has_color);
        }
    }

    [[nodiscard]] glm::vec4 get_linear_color() const {
        return {linear_from_srgb(values_[red]), linear_from_srgb(values_[green]), linear_from_srgb(values_[blue]),
                values_[alpha]};
    }

    void add_vertex(bool has_color) {
        Vertex& vertex = mesh_.vertices.emplace_back(initial_vertex);
        vertex.position = {values_[x], values_[y], values_[z]};
        vertex.normal = {values_[nx], values_[ny], values_[nz]};
        vertex.uv = vertex.second_uv = convert_bottom_left_uv(values_[u], values_[v]);
        if (has_color) vertex.color = get_linear_color();
    }

    /// A face with per-corner UVs or a per-face color gets its own copies of the vertices.
    void add_face(bool has_color) {
        const bool has_uvs = corner_uvs_.size() == 2 * corners_.size();
        for (std::size_t i = 0; i < corners_.size(); ++i) {
            if (corners_[i] >= shared_vertex_count_) {
                throw ParseError(
                    std::format("face has vertex index {} out of range (count {})", corners_[i], shared_vertex_count_));
            }
            if (!has_uvs && !has_color) continue;
            Vertex& copy = mesh_.vertices.emplace_back(mesh_.vertices[corners_[i]]);
            if (has_uvs) copy.uv = copy.second_uv = convert_bottom_left_uv(corner_uvs_[2 * i], corner_uvs_[2 * i + 1]);
            if (has_color) copy.color = get_linear_color();
            corners_[i] = mesh_.vertices.size() - 1;
        }
        add_polygon(mesh_, corners_);
        if (model_.materials.size() < 2) return;
        // MeshLab writes -1 for an untextured face.
        const std::uint32_t texture = to_index(std::max(values_[texture_index], 0.0F));
        if (texture >= model_.materials.size())
            throw ParseError(
                std::format("face has texnumber {} out of range (count {})", texture, model_.materials.size()));
        mesh_.triangle_materials.resize(mesh_.indices.size() / 3, static_cast<int>(texture));
    }

    TextReader text_;
    std::filesystem::path directory_;
    RawModel model_;
    RawMesh mesh_;
    std::vector<Element> elements_;
    std::string_view body_;
    bool is_ascii_ = true;
    bool is_big_endian_ = false;
    std::size_t shared_vertex_count_ = 0;
    std::array<float, unused + 1> values_{};
    std::vector<std::uint32_t> corners_;
    std::vector<float> corner_uvs_;
};

}  // namespace

RawModel read_ply(std::string_view bytes, const std::filesystem::path& file) {
    return PlyReader(bytes, file).read();
}

}  // namespace relief::mesh_import
