#include "pipeline/bake/material_file.hpp"

#include <format>

#include "base/text.hpp"
#include "material/merge_toml.hpp"
#include "material/names.hpp"
#include "material/toml_writer.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view unfinished_line = "unfinished_bake = true\n";

}  // namespace

Params make_baked_params(float depth, WrapModes edge) {
    return {{"shading", {"pbr"}}, {"method", {"cone"}}, {"depth", {std::vector{depth}}}, {"edge", {to_string(edge)}}};
}

Params make_baked_params(const LoadedSource& source, const DetectedParameters& detected) {
    Params params = make_baked_params(detected.depth, source.get_surface_edge(detected.edge));
    for (const char* name : {"shading", "method"}) params[name] = source.material.get_param(name);
    params.insert(source.material.params.begin(), source.material.params.end());
    return params;
}

std::string format_material_file(const std::vector<std::string>& map_names, Params params) {
    std::string text = std::format("{}\nformat = 1\neffect = \"standard\"\n\n[maps]\n", baked_material_marker);
    for (const std::string& name : map_names)
        text += std::format("{} = \"{}\"\n", fs::path(name).stem().string(), name);
    text += "\n[params]\n";
    for (const char* name : {"shading", "method", "depth", "edge"})
        text += std::format("{} = {}\n", name, to_toml(params.extract(name).mapped().value));
    for (const auto& [name, param] : params) text += std::format("{} = {}\n", name, to_toml(param.value));
    return text;
}

std::string make_unfinished_material_file(const std::optional<std::string>& edited) {
    if (!edited) return std::format("{}\n{}", baked_material_marker, unfinished_line);
    return std::string(*edited).insert(get_bom_size(*edited), unfinished_line);
}

MergeOptions make_material_merge_options(const std::string& generated, const fs::path& file,
                                         const SurfaceOptions& options) {
    std::set<std::string> preferred_keys;
    if (options.depth) preferred_keys.insert("params.depth");
    if (options.edge) preferred_keys.insert("params.edge");
    const auto merge = [=](const std::string& base, std::string edited) {
        const std::size_t offset = get_bom_size(edited);
        if (edited.substr(offset).starts_with(unfinished_line)) edited.erase(offset, unfinished_line.size());
        return merge_toml(base, std::move(edited), generated, file, preferred_keys);
    };
    return {merge, make_unfinished_material_file};
}

}  // namespace relief
