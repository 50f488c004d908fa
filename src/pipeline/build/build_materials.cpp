// The steps that build a material: its textures, its cone map and its effect.
#include <algorithm>

#include "base/archive.hpp"
#include "base/paths.hpp"
#include "image/metadata.hpp"
#include "material/open_material.hpp"
#include "pipeline/build/builder.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

std::string serialize_defines(const Defines& defines) {
    std::string bytes;
    for (const auto& [name, value] : defines) bytes += serialize(name, value);
    return bytes;
}

}  // namespace

/// Returns a map entry that references the built files.
MapEntry AssetBuilder::build_texture(const ResolvedMap& map) {
    MapEntry built{static_cast<const SamplerOverrides&>(map)};
    if (map.channel) built.channel = Channel::r;
    if (map.is_normal_map) built.normal_convention = NormalMapConvention::opengl;
    for (const fs::path& file : map.files) {
        ResolvedMap face = map;
        face.files = {file.lexically_normal()};
        built.files.push_back(add_file_dependency("texture" + make_cache_key(face), [&](AssetBuilder& builder) {
            const bool has_default_settings =
                make_cache_key(face) == make_cache_key(resolve_standalone_map({.files = face.files}));
            const std::string suffix = make_hash_suffix(make_cache_key(make_root_relative(face)));
            return builder.write(get_output_path(file) += (has_default_settings ? "" : suffix) + ".ktx2",
                                 encode_texture(*load_texture(face, builder.step_.tracker)));
        }));
    }
    return built;
}

/// Adds the cone map to `maps`, and the derived occlusion map if there is one.
ConeMapInfo AssetBuilder::build_relief(const ReliefRecipe& recipe, MapEntries& maps) {
    ReliefRecipe root_relative = recipe;
    for (std::optional<ResolvedMap>* map : {&root_relative.cone, &root_relative.height, &root_relative.normal}) {
        if (*map) **map = make_root_relative(**map);
    }
    const MapEntry& source = recipe.cone ? *recipe.cone : recipe.height ? *recipe.height : *recipe.normal;
    const fs::path stem = get_output_path(source.files[0]) += make_hash_suffix(make_cache_key(root_relative));
    const fs::path cone_path = fs::path(stem) += ".cone.ktx2";
    const fs::path occlusion_path = fs::path(stem) += ".occlusion.ktx2";
    const std::string result = add_dependency("relief" + make_cache_key(recipe), [&](AssetBuilder& builder) {
        const ReliefTextures baked = load_relief(recipe, builder.step_.tracker, settings_.progress.without_reporting());
        builder.write(cone_path, encode_relief(baked));
        if (baked.occlusion) builder.write(occlusion_path, encode_texture(*baked.occlusion));
        return serialize(static_cast<const ConeMapInfo&>(baked), baked.occlusion != nullptr);
    });
    ConeMapInfo info;
    bool has_occlusion = false;
    deserialize(result, info, has_occlusion);
    maps["cone"].files = {cone_path};
    if (has_occlusion) maps["occlusion"].files = {occlusion_path};
    return info;
}

/// Sets `depth` in `params` if the bake estimates it and the material does not set it.
MapEntries AssetBuilder::build_maps(ResolvedMaterial material, Params& params) {
    MapEntries maps;
    MapEntries from_relief;
    std::vector<std::string> names;
    names.reserve(material.maps.size());
    for (const auto& [name, map] : material.maps) {
        names.push_back(name);
        if (!map.files.empty()) maps.try_emplace(name);
    }
    parallel_each_continue_on_error(names.size(), [&](int i) {
        const std::string& name = names[i];
        ResolvedMap& map = material.maps.at(name);
        if (map.files.empty()) {
            const ConeMapInfo info = build_relief(*material.relief, from_relief);
            from_relief.at(name).apply_defaults(map);
            if (info.depth && !material.params.contains("depth")) params["depth"] = {std::vector{*info.depth}};
            return;
        }
        if (MapEntries unused; material.depends_on_relief(name))
            map.normal_convention = build_relief(*material.relief, unused).normal_convention;
        maps.at(name) = build_texture(map);
    });
    maps.merge(from_relief);
    return maps;
}

/// Also copies the shader sources, because the final program depends on material defines and the shader library.
void AssetBuilder::build_shaders(Effect& effect, const Defines& defines) {
    if (!settings_.effect_compiler.compile_pass) throw Error(effect.file, "cannot be built without a shader compiler");
    std::vector<std::pair<ShaderFile*, ShaderBinary>> compiled;
    for (Pass& pass : effect.passes) {
        if (pass.vertex) step_.tracker.require_file(pass.vertex->file, pass.vertex->location);
        step_.tracker.require_file(pass.fragment.file, pass.fragment.location);
        PassBinaries program = settings_.effect_compiler.compile_pass(pass, defines);
        if (pass.vertex) compiled.emplace_back(&*pass.vertex, std::move(program.vertex));
        compiled.emplace_back(&pass.fragment, std::move(program.fragment));
    }
    std::set<fs::path> files;
    for (const auto& [file, shader] : compiled) {
        for (const fs::path& dependency : shader.dependencies) files.insert(dependency.lexically_normal());
    }
    // Preserve the files' paths relative to a common ancestor, so that relative includes still resolve.
    fs::path base = settings_.source_directory;
    const auto contains_all_files = [&] {
        return std::ranges::all_of(files, [&](auto& path) { return is_within(path, base); });
    };
    for (; !contains_all_files(); base = base.parent_path()) {
        if (!base.has_relative_path())
            throw Error(effect.file, "shader files must be on the same drive as the asset list");
    }
    const fs::path output_base =
        base == settings_.source_directory ? settings_.output_directory : get_output_path(base / "shaders");
    for (const fs::path& file : files) write(output_base / file.lexically_relative(base), step_.tracker.read(file, {}));
    for (auto& [file, shader] : compiled) {
        file->file = output_base / file->file.lexically_normal().lexically_relative(base);
        if (file->file.extension() == ".spv") continue;
        const std::string_view words(reinterpret_cast<const char*>(shader.spirv.data()), 4 * shader.spirv.size());
        write(fs::path(file->file) += "." + file->entry_point + make_hash_suffix(std::string(words)) + ".spv", words);
    }
}

fs::path AssetBuilder::build_effect(const fs::path& file, const Defines& defines,
                                    const SourceLocation& referenced_from) {
    return add_file_dependency(
        "effect" + serialize(file.lexically_normal()) + serialize_defines(defines), [&](AssetBuilder& builder) {
            Effect built = read_effect(builder.step_.tracker.read_toml(file, referenced_from));
            builder.build_shaders(built, defines);
            for (auto& [name, map] : built.maps) {
                // Copy a default texture unprocessed, because its import settings depend on the material.
                for (fs::path& face : map.files) {
                    face = builder.write(get_output_path(face),
                                         strip_file_metadata(builder.step_.tracker.read(face, map.location), face));
                }
            }
            fs::path output = get_output_path(file);
            if (!defines.empty()) output += make_hash_suffix(serialize_defines(defines)) + ".effect.toml";
            return builder.write_toml(output, built);
        });
}

/// Builds the material's user effect, if any, and validates the material against it. Returns the built effect's path.
std::optional<fs::path> AssetBuilder::build_and_validate_effect(const ResolvedMaterial& material) {
    if (!material.effect) return std::nullopt;
    fs::path built = build_effect(material.effect->file, material.defines, material.location);
    if (settings_.effect_compiler.validate_material) settings_.effect_compiler.validate_material(material);
    return built;
}

MaterialDesc AssetBuilder::build_material(const MaterialDesc& source) {
    MaterialDesc built = source;
    built.occlusion_from_height.reset();
    const ResolvedMaterial near = resolve_material(source, load_effect(source, step_.tracker));
    ResolvedMaterial with_far_maps = near;
    std::optional<ResolvedMaterial> far;
    if (source.far) {
        const MaterialDesc far_source = make_far_material(source);
        far = resolve_material(far_source, load_effect(far_source, step_.tracker));
        // A far effect without relief samples the height map itself.
        if (far->maps.contains("height") && source.maps.contains("height"))
            with_far_maps.maps.emplace("height", far->maps.at("height"));
    }
    parallel_each_continue_on_error(3, [&](int job_index) {
        if (job_index == 0) built.maps = build_maps(with_far_maps, built.params);
        if (job_index == 1) built.effect = build_and_validate_effect(near);
        if (job_index == 2 && far) built.far->effect = build_and_validate_effect(*far);
    });
    return built;
}

fs::path AssetBuilder::build_material_source(const fs::path& source, const SourceLocation& referenced_from) {
    return add_file_dependency("material" + serialize(source.lexically_normal()), [&](AssetBuilder& builder) {
        const MaterialDesc source_material =
            open_material(source, referenced_from, builder.step_.tracker, settings_.progress.without_reporting());
        fs::path output = get_output_path(source);
        std::error_code error_code;
        if (!has_toml_extension(source))
            output += fs::is_directory(source, error_code) ? "/material.toml" : ".material.toml";
        return builder.write_toml(output, builder.build_material(source_material));
    });
}

}  // namespace relief
