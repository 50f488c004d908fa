// The context of one running build step, and the steps that it can depend on. Output paths are absolute here, and
// relative to the output directory in step results.
#pragma once

#include "pipeline/assets/texture_steps.hpp"
#include "pipeline/build/build_steps.hpp"
#include "scene/scene_files.hpp"

namespace relief {

/// Returns a file name suffix that distinguishes the outputs built from one source with different `settings`.
std::string make_hash_suffix(const std::string& settings);

/// Like parallel_each(), but runs every job before rethrowing the first Error, so that one build reports them all.
void parallel_each_continue_on_error(std::size_t count, const std::function<void(int)>& job);

class AssetBuilder {
public:
    using Path = std::filesystem::path;

    AssetBuilder(BuildStep& step, const BuildSettings& settings) : step_(step), settings_(settings) {}

    Path build(const Asset& asset);
    [[nodiscard]] std::string make_output_relative(const Path& output) const;

private:
    // builder.cpp
    std::string add_dependency(const std::string& cache_key, const std::function<std::string(AssetBuilder&)>& body);
    Path add_file_dependency(const std::string& cache_key, const std::function<Path(AssetBuilder&)>& body);
    [[nodiscard]] Path get_output_path(const Path& source) const;
    [[nodiscard]] ResolvedMap make_root_relative(ResolvedMap map) const;
    Path write(const Path& output, std::string_view bytes);
    Path write_text(const Path& output, const std::string& toml);
    Path write_toml(const Path& output, const auto& content) {
        return write_text(output, to_toml(content, output.parent_path()));
    }

    // build_steps.cpp
    Path build_toml_file(const Path& file, const SourceLocation& referenced_from);
    Path build_city(const Path& file, const SourceLocation& referenced_from);
    Path build_mesh_file(const Entity& entity);
    std::string build_mesh_and_materials(const Entity& entity, const std::string& suffix);
    Entity build_entity(const Entity& source);

    // build_materials.cpp
    MapEntry build_texture(const ResolvedMap& map);
    ConeMapInfo build_relief(const ReliefRecipe& recipe, MapEntries& maps);
    MapEntries build_maps(ResolvedMaterial material, Params& params);
    void build_shaders(Effect& effect, const Defines& defines);
    Path build_effect(const Path& file, const Defines& defines, const SourceLocation& referenced_from);
    std::optional<Path> build_and_validate_effect(const ResolvedMaterial& material);
    MaterialDesc build_material(const MaterialDesc& source);
    Path build_material_source(const Path& source, const SourceLocation& referenced_from);

    BuildStep& step_;
    const BuildSettings& settings_;
};

}  // namespace relief
