#include "pipeline/bake/bake_material.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "material/dependency_tracker.hpp"
#include "material/names.hpp"
#include "material/source_files.hpp"
#include "pipeline/bake/contact_sheet.hpp"
#include "pipeline/bake/material_file.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

/// Map discovery skips files such as normal.tga beside a baked material.toml, so a bake must not hide one. Only among
/// its own sources can such a file be new on a rebake; elsewhere, it is a map that the user added to the material.
void check_no_source_is_hidden(const OutputManifest& manifest, const MaterialSource& source,
                               const std::vector<OutputFile>& outputs) {
    const fs::path& directory = manifest.get_directory();
    std::error_code error_code;
    const auto is_in_directory = [&](const auto& map) {
        return fs::equivalent(get_parent_directory(map.second.file.path), directory, error_code);
    };
    const bool is_rebake = manifest.contains(std::string(material_file_name));
    if (manifest.is_forced() || (is_rebake && std::ranges::none_of(source.maps, is_in_directory))) return;
    for (const fs::path& path : fs::directory_iterator(directory, error_code)) {
        const fs::path name = path.filename();
        if (!is_baked_map_name(name) || std::ranges::contains(outputs, name, &OutputFile::name) ||
            manifest.contains(name.string()))
            continue;
        if (is_rebake && fs::exists(directory / material_file_name, error_code) &&
            read_file(directory / material_file_name).contains(name.string()))
            continue;
        throw Error(path, "would be taken for a baked map; rename it, choose another output directory, or use --force");
    }
}

}  // namespace

void validate_options(const BakeOptions& options) {
    validate_options(get_surface_options(options));
    const ImageFormat format = options.format.value_or(ImageFormat::png);
    if (format != ImageFormat::png && format != ImageFormat::tga && !supports_mipmaps(format)) {
        throw Error(std::format("format is {}; baked textures must be png, tga, dds or ktx2", to_string(format)));
    }
}

OutputOptions make_output_options(std::span<const MaterialSource> sources, bool force) {
    std::set<fs::path> paths;
    for (const MaterialSource& source : sources) {
        for (const auto& [slot, map] : source.maps) paths.insert(map.file.path);
        if (!source.material_file.empty()) paths.insert(source.material_file);
    }
    return {force, std::make_shared<InputFiles>(paths)};
}

std::string get_bake_owner(OutputLayout layout, const fs::path& output_name) {
    return layout == OutputLayout::material ? "bake"
                                            : std::format("bake {} {}", to_string(layout), output_name.stem().string());
}

BakeReport bake_material(const MaterialSource& source, const fs::path& output_directory, const BakeOptions& options,
                         const Progress& progress) {
    validate_options(options);
    OutputManifest manifest(output_directory, make_output_options({&source, 1}, options.force), progress);
    return bake_material(source, manifest, options, nullptr, progress).report;
}

BakeResult bake_material(const MaterialSource& source, OutputManifest& manifest, const BakeOptions& options,
                         const LegacyBatchEntry* legacy_entry, const Progress& progress) {
    const LoadedSource loaded = load_source(source, options.layout, progress);
    DetectedSurface surface = detect_surface(loaded, options, progress);
    BakeResult result{{surface}};
    BakeReport& report = result.report;
    report.thumbnail = draw_thumbnail(surface.heights, surface.depth, surface.edge);

    const bool is_material = options.layout == OutputLayout::material;
    std::vector<OutputFile> outputs;
    if (is_material) {
        outputs = encode_material(loaded, std::move(surface), options, progress);
    } else {
        outputs.push_back(encode_packed(loaded, std::move(surface), options, progress));
    }
    const std::string owner = get_bake_owner(options.layout, outputs.back().name);
    if (is_material) {
        adopt_legacy_material(manifest, owner, loaded, outputs, report, options.surface, legacy_entry);
    } else {
        adopt_legacy_texture(manifest, owner, outputs.back(), legacy_entry);
    }

    OutputTransaction transaction(manifest, owner);
    std::vector<std::string> names;
    const auto add_to_report = [&](const std::string& name, std::string_view bytes) {
        report.output = report.files.emplace_back(manifest.get_directory() / name);
        result.hashes.push_back(hash_bytes(bytes));
    };
    for (const OutputFile& output : outputs) {
        progress.update("writing", static_cast<float>(names.size()) / std::ssize(outputs));
        add_to_report(names.emplace_back(output.name.string()), output.bytes);
        transaction.write(names.back(), output.bytes);
    }
    if (is_material) {
        const std::string name(material_file_name);
        const std::string text = format_material_file(names, make_baked_params(loaded, report));
        add_to_report(name, text);
        transaction.write_merged(name, text, make_material_merge_options(text, report.output, options.surface));
        check_no_source_is_hidden(manifest, source, outputs);
    }
    report.output_warnings = transaction.commit();
    if (is_material && !loaded.dropped_keys.empty()) {
        report.output_warnings.push_back(
            std::format("{}: not baked: {}", source.material_file.string(), join(loaded.dropped_keys, ", ")));
    }
    return result;
}

}  // namespace relief
