// Fuzzes editing and round trips of scene, material and effect files, and the parsing of asset lists.
#include "fuzzing.hpp"
#include "material/edit_toml.hpp"
#include "pipeline/build/asset_list.hpp"
#include "scene/scene_files.hpp"

namespace relief::fuzz {
namespace {

/// Serialized output must parse without error.
template <typename Read>
void check_round_trip(const TomlValue& file, const Read& read) {
    const std::string written = to_toml(read(file), "absent");
    try {
        read(TomlValue::parse(written, file.get_location().file));
    } catch (const Error&) {
        require(false);
    }
}

void read_asset_list(const TomlValue& list) {
    get_output_directory(list);
    // A glob that escapes the nonexistent base directory would search the whole file system.
    for (const TomlValue& item : list.get_items("assets")) {
        const TomlValue name = !item.is_table() ? item : item.get_required(item["material"] ? "material" : "file");
        const std::string pattern = name.to_param().as_string();
        if (pattern.find_first_of("/\\") == 0 || pattern.contains("..")) return;
    }
    DependencyTracker dependencies;
    read_assets(list, "absent/built", dependencies);
}

}  // namespace

void fuzz_one_input(std::string_view bytes) {
    TomlValue file = TomlValue::parse(bytes, "absent/a.toml");
    if (file["assets"]) return read_asset_list(file);
    constexpr std::array keys{"exposure", "params.depth", "light[0].position", "entity[0].material.params.depth"};
    edit_toml(std::string(bytes), "a.toml", {{keys.at(bytes.size() % keys.size()), std::vector{0.5F}}});
    const TomlFileLoader open_same_file = [&](const std::filesystem::path& /*name*/,
                                              const SourceLocation& /*referenced_from*/) { return file; };
    switch (detect_file_kind(file)) {
    case FileKind::scene:
        return check_round_trip(file, [&](const TomlValue& document) { return read_scene(document, open_same_file); });
    case FileKind::entity:
        return check_round_trip(file, [&](const TomlValue& document) { return read_entity(document, open_same_file); });
    case FileKind::material:
        return check_round_trip(file, read_material);
    case FileKind::effect:
        return check_round_trip(file, read_effect);
    }
}

}  // namespace relief::fuzz
