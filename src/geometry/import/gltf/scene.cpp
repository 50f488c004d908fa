// The node tree of a glTF file, flattened into instances.
#include <algorithm>
#include <format>

#include <glm/gtc/quaternion.hpp>

#include "geometry/import/gltf/document.hpp"

namespace relief::mesh_import {
namespace {

void check_features(const GltfDocument& document) {
    const std::string_view version = document["asset"]["version"].as_string();
    if (version.empty()) throw ParseError("is not a glTF file: it has no asset.version");
    if (!version.starts_with('2')) throw ParseError(std::format("is glTF {}; only version 2 is supported", version));
    constexpr auto supported_extensions =
        std::to_array<std::string_view>({"KHR_texture_transform", "KHR_mesh_quantization", "KHR_draco_mesh_compression",
                                         "EXT_meshopt_compression", "EXT_mesh_gpu_instancing", "KHR_lights_punctual"});
    for (const Json& extension : document["extensionsRequired"].get_elements()) {
        // Material extensions only refine a core material, which is usable without them.
        if (std::ranges::contains(supported_extensions, extension.as_string()) ||
            extension.as_string().starts_with("KHR_materials_"))
            continue;
        throw ParseError(
            std::format("requires the unsupported extension {}; export without it", extension.as_string()));
    }
}

glm::mat4 compose_trs(glm::vec3 translation, glm::vec4 rotation, glm::vec3 scale) {
    glm::mat4 matrix = glm::mat4_cast(glm::normalize(glm::quat(rotation.w, rotation.x, rotation.y, rotation.z)));
    for (int axis = 0; axis < 3; ++axis) matrix[axis] *= scale[axis];
    matrix[3] = {translation, 1};
    return matrix;
}

glm::mat4 read_parent_from_node(const Json& node) {
    if (node["matrix"]) return node["matrix"].as_floats(glm::mat4(1));
    return compose_trs(node["translation"].as_floats(glm::vec3(0)), node["rotation"].as_floats(glm::vec4(0, 0, 0, 1)),
                       node["scale"].as_floats(glm::vec3(1)));
}

class SceneReader {
public:
    explicit SceneReader(GltfDocument& document) : document_(document), nodes_(document["nodes"].get_elements()) {}

    RawModel read() {
        compute_node_transforms();
        const std::vector<std::size_t> mesh_nodes = collect_mesh_nodes();
        std::map<MeshKey, std::vector<int>> meshes_by_key;
        std::size_t triangle_count = 0;
        for (const std::size_t node : mesh_nodes) {
            if (!meshes_by_key.try_emplace(make_mesh_key(node)).second) continue;
            for (const Json& primitive : get_node_mesh(node)["primitives"].get_elements())
                triangle_count += count_triangles(document_, primitive);
            check_triangle_count(triangle_count);
        }
        read_materials(document_, model_);
        for (const std::size_t node : mesh_nodes) {
            std::vector<int>& meshes = meshes_by_key[make_mesh_key(node)];
            if (meshes.empty()) meshes = read_mesh(node);
            add_instances(node, meshes);
        }
        model_.source_files = document_.get_source_files();
        return std::move(model_);
    }

private:
    /// {mesh, skin, node}. The node index is set only if the node overrides the morph weights.
    using MeshKey = std::array<std::size_t, 3>;
    static constexpr std::size_t invalid_index = -1;

    [[nodiscard]] MeshKey make_mesh_key(std::size_t index) const {
        const Json& node = nodes_[index];
        return {node["mesh"].as_unsigned(), node["skin"].as_unsigned(invalid_index),
                node["weights"] ? index : invalid_index};
    }

    [[nodiscard]] Json get_node_mesh(std::size_t node) const {
        return nodes_[node]["mesh"].dereference_in(document_["meshes"]);
    }

    /// Pre-order traversal. Iterative, so that a deep tree cannot overflow the stack.
    void traverse(std::vector<std::size_t> stack, const auto& visit) const {
        std::ranges::reverse(stack);
        while (!stack.empty()) {
            const std::size_t node = stack.back();
            stack.pop_back();
            visit(node);
            stack.insert(stack.end(), children_[node].rbegin(), children_[node].rend());
        }
    }

    void compute_node_transforms() {
        children_.resize(nodes_.size());
        std::vector<std::size_t> parents(nodes_.size(), invalid_index);
        for (std::size_t node = 0; node < nodes_.size(); ++node) {
            for (const Json& entry : nodes_[node]["children"].get_elements()) {
                const std::size_t child = children_[node].emplace_back(entry.as_index_into(document_["nodes"]));
                if (parents[child] != invalid_index) nodes_[child].fail("has two parents");
                parents[child] = node;
            }
        }
        for (std::size_t node = 0; node < nodes_.size(); ++node) {
            if (parents[node] == invalid_index) roots_.push_back(node);
        }
        model_from_node_.resize(nodes_.size());
        std::size_t visited_count = 0;
        traverse(roots_, [&](std::size_t node) {
            const glm::mat4 model_from_parent =
                parents[node] == invalid_index ? glm::mat4(1) : model_from_node_[parents[node]];
            model_from_node_[node] = model_from_parent * read_parent_from_node(nodes_[node]);
            ++visited_count;
        });
        if (visited_count < nodes_.size()) throw ParseError("the node hierarchy contains a cycle");
    }

    /// Returns the nodes with meshes in the default scene, or else in the first scene, or else in the whole file.
    [[nodiscard]] std::vector<std::size_t> collect_mesh_nodes() const {
        std::vector<std::size_t> scene_roots = roots_;
        if (const Json scenes = document_["scenes"]; scenes.size() > 0) {
            const Json scene = document_["scene"] ? document_["scene"].dereference_in(scenes) : scenes.get_element(0);
            scene_roots.clear();
            for (const Json& node : scene["nodes"].get_elements())
                scene_roots.push_back(node.as_index_into(document_["nodes"]));
        }
        std::vector<std::size_t> mesh_nodes;
        std::vector<bool> is_visited(nodes_.size());
        traverse(scene_roots, [&](std::size_t node) {
            if (is_visited[node]) nodes_[node].fail("is in the scene twice");
            is_visited[node] = true;
            if (nodes_[node]["mesh"]) mesh_nodes.push_back(node);
        });
        return mesh_nodes;
    }

    std::vector<glm::mat4> compute_joint_matrices(const Json& skin) {
        std::vector<glm::mat4> joints;
        for (const Json& joint : skin["joints"].get_elements())
            joints.push_back(model_from_node_[joint.as_index_into(document_["nodes"])]);
        const Json index = skin["inverseBindMatrices"];
        if (!index) return joints;
        const Accessor matrices = document_.read_accessor(index);
        if (matrices.component_count != 16 || matrices.count < joints.size())
            index.fail("must have a matrix for each joint");
        for (std::size_t i = 0; i < joints.size(); ++i) {
            glm::mat4 joint_from_mesh;
            for (int k = 0; k < 16; ++k)
                joint_from_mesh[k / 4][k % 4] = static_cast<float>(matrices.get_component(i, k));
            joints[i] *= joint_from_mesh;
        }
        return joints;
    }

    int get_material_index(const Json& primitive) {
        if (primitive["material"]) return static_cast<int>(primitive["material"].as_index_into(document_["materials"]));
        const std::size_t fallback = document_["materials"].size();
        if (model_.materials.size() == fallback) model_.materials.push_back({.name = "default", .metallic = 1});
        return static_cast<int>(fallback);
    }

    std::vector<int> read_mesh(std::size_t index) {
        const Json& node = nodes_[index];
        const Json mesh = get_node_mesh(index);
        Pose pose{.morph_weights = node["weights"] ? node["weights"] : mesh["weights"]};
        if (node["skin"]) pose.joints = compute_joint_matrices(node["skin"].dereference_in(document_["skins"]));
        std::vector<int> mesh_indices;
        for (const Json& primitive : mesh["primitives"].get_elements()) {
            if (count_triangles(document_, primitive) == 0) continue;
            mesh_indices.push_back(static_cast<int>(model_.raw_meshes.size()));
            RawMesh& raw_mesh = model_.raw_meshes.emplace_back(read_primitive(document_, primitive, pose));
            raw_mesh.name = mesh["name"].as_string(std::format("mesh{}", node["mesh"].as_unsigned()));
            raw_mesh.material = get_material_index(primitive);
        }
        return mesh_indices;
    }

    /// EXT_mesh_gpu_instancing: returns node_from_mesh of each instance.
    std::vector<glm::mat4> read_instance_transforms(const Json& node) {
        const Json attributes = node.get_extension("EXT_mesh_gpu_instancing")["attributes"];
        if (!attributes) return {glm::mat4(1)};
        std::array<Accessor, 3> accessors;
        std::size_t count = 0;
        for (int i = 0; const char* name : {"TRANSLATION", "ROTATION", "SCALE"}) {
            if (attributes[name]) accessors[i] = document_.read_accessor(attributes[name]);
            count = std::max(count, accessors[i++].count);
        }
        check_instance_count(count);
        std::vector<glm::mat4> transforms(count);
        for (std::size_t i = 0; i < count; ++i) {
            const auto get_attribute = [&](int k, glm::vec4 default_value) {
                return i < accessors[k].count ? accessors[k].get_vec4(i) : default_value;
            };
            transforms[i] = compose_trs(get_attribute(0, glm::vec4(0)), get_attribute(1, {0, 0, 0, 1}),
                                        get_attribute(2, glm::vec4(1)));
        }
        return transforms;
    }

    void add_instances(std::size_t index, std::span<const int> meshes) {
        const Json& node = nodes_[index];
        // A skinned mesh ignores its node's transform: only the joints position it.
        const glm::mat4 model_from_node = node["skin"] ? glm::mat4(1) : model_from_node_[index];
        const std::string name(node["name"].as_string());
        const std::vector<glm::mat4> transforms = read_instance_transforms(node);
        check_instance_count(model_.instances.size() + transforms.size() * meshes.size());
        for (const glm::mat4& node_from_mesh : transforms) {
            for (const int mesh : meshes) model_.instances.push_back({name, mesh, model_from_node * node_from_mesh});
        }
    }

    GltfDocument& document_;
    std::vector<Json> nodes_;
    std::vector<std::vector<std::size_t>> children_;
    std::vector<std::size_t> roots_;
    std::vector<glm::mat4> model_from_node_;
    RawModel model_;
};

}  // namespace

RawModel read_gltf(std::string_view bytes, const std::filesystem::path& file) {
    GltfDocument document(bytes, file);
    check_features(document);
    return SceneReader(document).read();
}

}  // namespace relief::mesh_import
