// A glTF or GLB file: its JSON, and its binary data, which is loaded on demand.
#pragma once

#include <cstdint>
#include <map>

#include "geometry/import/gltf/json.hpp"
#include "geometry/import/number_types.hpp"
#include "geometry/import/raw_model.hpp"

namespace relief::mesh_import {

/// A bounds-checked array of scalars, vectors or matrices. It points into its Document, which must outlive it.
struct Accessor {
    std::size_t count = 0;
    int component_count = 1;
    NumberType type = NumberType::f32;
    bool normalized = false;
    const char* bytes = nullptr;  ///< null: all zeros
    std::size_t stride = 0;
    /// Elements that override those in `bytes`, sorted by ascending index.
    std::vector<std::pair<std::uint32_t, const char*>> sparse;

    [[nodiscard]] double get_component(std::size_t index, int component = 0) const;
    /// Components that the accessor does not have are taken from `default_value`.
    [[nodiscard]] glm::vec4 get_vec4(std::size_t index, glm::vec4 default_value = glm::vec4(0)) const;

private:
    [[nodiscard]] const char* get_element_data(std::size_t index) const;
    [[nodiscard]] double load_component(const char* element, int component) const;
};

class GltfDocument {
public:
    /// `bytes` must outlive this object.
    GltfDocument(std::string_view bytes, const std::filesystem::path& file);

    Json operator[](std::string_view key) const { return root_[key]; }

    /// In each of these, `index` is the JSON value that contains the index.
    Accessor read_accessor(const Json& index);
    std::string_view read_buffer_view(const Json& index);
    ModelImage read_model_image(const Json& index);

    /// The .bin files that have been read.
    [[nodiscard]] const std::vector<std::filesystem::path>& get_source_files() const { return source_files_; }

private:
    Json parse_container(std::string_view bytes);
    std::string_view load_buffer(const Json& index);
    std::string_view get_buffer_range(const Json& view);
    [[nodiscard]] std::filesystem::path resolve_uri(const Json& uri) const;

    std::filesystem::path file_;
    std::string_view binary_chunk_;
    Json root_;
    std::map<std::size_t, std::string> buffers_;
    std::map<std::size_t, std::string> decoded_views_;
    std::vector<std::filesystem::path> source_files_;
};

/// Reads all materials and the images that they reference.
void read_materials(GltfDocument& document, Model& model);

/// Returns the triangle count that `primitive` declares, without reading binary data.
std::size_t count_triangles(const GltfDocument& document, const Json& primitive);

/// The morph and skinning state of a mesh in the file's default pose.
struct Pose {
    Json morph_weights;
    std::vector<glm::mat4> joints;  ///< model_from_mesh of each joint; empty without a skin
};

RawMesh read_primitive(GltfDocument& document, const Json& primitive, const Pose& pose);

/// A primitive decoded from KHR_draco_mesh_compression.
struct DracoPrimitive {
    std::vector<std::uint32_t> indices;
    std::size_t vertex_count = 0;
    std::map<std::size_t, std::vector<glm::vec4>> attributes;  ///< keyed by Draco attribute ID
};
DracoPrimitive decode_draco(std::string_view bytes, const Json& extension);

/// Decodes a buffer view compressed with EXT_meshopt_compression.
std::string decode_meshopt(std::string_view bytes, const Json& extension);

}  // namespace relief::mesh_import
