// FBX has no public specification, so Assimp parses it. Triangulation, normals and tangents use the shared code.
#include <format>
#include <map>

#include <assimp/Importer.hpp>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <glm/gtc/type_ptr.hpp>

#include "geometry/import/raw_model.hpp"
#include "relief/image.hpp"

namespace relief::mesh_import {
namespace {

glm::vec3 to_vec3(const aiVector3D& vector) {
    return {vector.x, vector.y, vector.z};
}

/// Converts from the file's axes and unit (UnitScaleFactor, in centimeters) to Y-up meters.
glm::mat4 compute_model_from_file(const aiScene& scene) {
    if (scene.mMetaData == nullptr) return glm::mat4(1);
    glm::mat4 matrix(0);
    matrix[3][3] = 1;
    float centimeters_per_unit = 1;
    scene.mMetaData->Get("UnitScaleFactor", centimeters_per_unit);
    const std::array<std::string, 3> names{"CoordAxis", "UpAxis", "FrontAxis"};
    for (int i = 0; i < 3; ++i) {
        int axis = i;
        int sign = 1;
        scene.mMetaData->Get(names[i], axis);
        scene.mMetaData->Get(names[i] + "Sign", sign);
        if (axis < 0 || axis > 2) throw ParseError(std::format("{} must be 0, 1 or 2, got {}", names[i], axis));
        matrix[axis][i] = (sign < 0 ? -centimeters_per_unit : centimeters_per_unit) / 100;
    }
    return matrix;
}

RawMesh to_raw_mesh(const aiMesh& source) {
    RawMesh mesh{.name = source.mName.C_Str(), .material = static_cast<int>(source.mMaterialIndex)};
    mesh.vertices.resize(source.mNumVertices, initial_vertex);
    for (unsigned i = 0; i < source.mNumVertices; ++i) {
        Vertex& vertex = mesh.vertices[i];
        const auto uv = [&](int set) {
            return convert_bottom_left_uv(source.mTextureCoords[set][i].x, source.mTextureCoords[set][i].y);
        };
        vertex.position = to_vec3(source.mVertices[i]);
        if (source.HasNormals()) vertex.normal = to_vec3(source.mNormals[i]);
        if (source.HasTextureCoords(0)) vertex.uv = uv(0);
        vertex.second_uv = source.HasTextureCoords(1) ? uv(1) : vertex.uv;
        if (source.HasVertexColors(0)) {
            const aiColor4D& color = source.mColors[0][i];
            vertex.color = {linear_from_srgb(color.r), linear_from_srgb(color.g), linear_from_srgb(color.b), color.a};
        }
    }
    for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
        add_polygon(mesh, {face.mIndices, face.mNumIndices});
    }
    return mesh;
}

class MaterialReader {
public:
    MaterialReader(const aiScene& scene, std::filesystem::path directory, RawModel& model)
        : scene_(scene), directory_(std::move(directory)), model_(model) {}

    ModelMaterial read(const aiMaterial& source) {
        ModelMaterial material{.name = source.GetName().C_Str()};
        aiColor3D color(1);
        aiColor3D emission(0);
        float shininess = 0;
        source.Get(AI_MATKEY_COLOR_DIFFUSE, color);
        source.Get(AI_MATKEY_COLOR_EMISSIVE, emission);
        source.Get(AI_MATKEY_SHININESS, shininess);
        source.Get(AI_MATKEY_OPACITY, material.color.a);
        material.color = {color.r, color.g, color.b, material.color.a};
        material.emission = {emission.r, emission.g, emission.b};
        material.roughness = convert_shininess_to_roughness(shininess);

        material.color_map = read_texture(source, {aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE});
        material.normal_map = read_texture(source, {aiTextureType_NORMAL_CAMERA, aiTextureType_NORMALS});
        material.emission_map = read_texture(source, {aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE});
        material.occlusion_map = read_texture(source, {aiTextureType_AMBIENT_OCCLUSION});
        material.roughness_map = read_texture(source, {aiTextureType_DIFFUSE_ROUGHNESS});
        material.metallic_map = read_texture(source, {aiTextureType_METALNESS});
        material.opacity_map = read_texture(source, {aiTextureType_OPACITY});
        for (const aiTextureType type : {aiTextureType_HEIGHT, aiTextureType_DISPLACEMENT}) {
            if (const auto map = read_texture(source, {type})) {
                add_bump_map(model_, material, *map, type == aiTextureType_DISPLACEMENT);
            }
        }
        // In FBX a texture replaces the color instead of multiplying it.
        if (material.color_map) material.color = {1, 1, 1, material.color.a};
        finalize_material(material);
        return material;
    }

private:
    int get_or_add_image(const aiString& path) {
        const aiTexture* const embedded = scene_.GetEmbeddedTexture(path.C_Str());
        if (embedded == nullptr) return add_image_file(model_, resolve_file_reference(directory_, path.C_Str()));
        const auto [entry, is_new] = embedded_images_.try_emplace(embedded, model_.images.size());
        if (is_new) {
            // FBX embeds encoded image files, for which Assimp stores the byte count in mWidth.
            model_.images.push_back({.name = embedded->mFilename.C_Str(),
                                     .bytes = {reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth}});
        }
        return entry->second;
    }

    /// Returns the texture of the first of `types` that `source` has.
    std::optional<ModelTexture> read_texture(const aiMaterial& source, std::initializer_list<aiTextureType> types) {
        for (const aiTextureType type : types) {
            aiString path;
            if (source.GetTexture(type, 0, &path) != aiReturn_SUCCESS || path.length == 0) continue;
            aiUVTransform transform;
            int uv_set = 0;
            source.Get(AI_MATKEY_UVTRANSFORM(type, 0), transform);
            source.Get(AI_MATKEY_UVWSRC(type, 0), uv_set);
            return ModelTexture{
                .image = get_or_add_image(path),
                .second_uv = uv_set == 1,
                .texture_from_uv = convert_bottom_left_transform({transform.mScaling.x, transform.mScaling.y},
                                                                 {transform.mTranslation.x, transform.mTranslation.y})};
        }
        return std::nullopt;
    }

    const aiScene& scene_;
    std::filesystem::path directory_;
    RawModel& model_;
    std::map<const aiTexture*, int> embedded_images_;
};

void add_instances(Model& model, const aiNode& node, const glm::mat4& model_from_parent) {
    aiMatrix4x4 row_major = node.mTransformation;
    const glm::mat4 model_from_node = model_from_parent * glm::transpose(glm::make_mat4(row_major[0]));
    for (const unsigned mesh : std::span(node.mMeshes, node.mNumMeshes)) {
        model.instances.push_back({node.mName.C_Str(), static_cast<int>(mesh), model_from_node});
    }
    check_instance_count(model.instances.size());
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
        add_instances(model, *child, model_from_node);
}

}  // namespace

RawModel read_fbx(std::string_view bytes, const std::filesystem::path& file) {
    Assimp::Importer importer;
    for (const char* option : {AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, AI_CONFIG_IMPORT_FBX_READ_CAMERAS,
                               AI_CONFIG_IMPORT_FBX_READ_LIGHTS, AI_CONFIG_IMPORT_FBX_READ_WEIGHTS}) {
        importer.SetPropertyBool(option, false);
    }
    const aiScene* const scene = importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, "fbx");
    if (scene == nullptr) {
        const std::string_view message = importer.GetErrorString();
        throw ParseError(std::format("cannot be read as FBX: {}", message.substr(0, message.find('\n'))));
    }
    const std::span meshes(scene->mMeshes, scene->mNumMeshes);
    std::size_t triangle_count = 0;
    for (const aiMesh* mesh : meshes) {
        for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces))
            triangle_count += std::max(face.mNumIndices, 2U) - 2;
    }
    check_triangle_count(triangle_count);

    RawModel model;
    for (const aiMesh* mesh : meshes) model.raw_meshes.push_back(to_raw_mesh(*mesh));
    MaterialReader materials(*scene, file.parent_path(), model);
    for (const aiMaterial* material : std::span(scene->mMaterials, scene->mNumMaterials)) {
        model.materials.push_back(materials.read(*material));
    }
    if (scene->mRootNode != nullptr) add_instances(model, *scene->mRootNode, compute_model_from_file(*scene));
    return model;
}

}  // namespace relief::mesh_import
