#include "pipeline/export/export.hpp"

#include <algorithm>
#include <bit>
#include <format>

#include "base/output_transaction.hpp"
#include "base/text.hpp"
#include "pipeline/bake/bake_material.hpp"
#include "pipeline/export/export_migration.hpp"
#include "pipeline/export/three_page.hpp"

namespace relief {
namespace fs = std::filesystem;
using namespace exporting;
namespace {

/// Unity's limit is 16384 texels, and the mip atlas is slightly wider than the cone map.
constexpr int max_atlas_source_size = 8192;

/// Rounds up, unless `size` exceeds the next lower power of two by at most an eighth.
int round_to_power_of_two(int size) {
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(size - size / 9)));
}

ExportMaps prepare_engine_maps(const MaterialSource& source, ExportOptions options, const Progress& progress) {
    const Target target = get_target(options.engine);
    int& cone_size = options.bake.surface.cone_size;
    if (target.cone_format == ConeMapFormat::png_and_atlas) cone_size = std::min(cone_size, max_atlas_source_size);
    ExportMaps maps = prepare_maps(source, options, target.normal_convention, progress);
    if (options.plain || !target.needs_powers_of_two) return maps;
    return resize_maps(std::move(maps), [](ImageInfo size) {
        return ImageInfo{round_to_power_of_two(size.width), round_to_power_of_two(size.height), size.channels};
    });
}

/// Exports whose file names cannot collide may share a directory, so each has an owner of its own.
std::string get_export_owner(const MaterialSource& source, const ExportOptions& options) {
    const std::string prefix = get_file_prefix(source, options.engine);
    return std::format("export{}{}{}", options.plain ? " plain" : "", prefix.empty() ? "" : " ", prefix);
}

ExportReport write_export(const MaterialSource& source, OutputManifest& manifest, const ExportOptions& options,
                          const Progress& progress) {
    const ExportMaps maps = prepare_engine_maps(source, options, progress);
    ExportReport report{maps};
    std::vector<TextureFile> textures;
    if (options.plain) {
        auto [texture, usage_note] = encode_plain(maps, options.engine);
        textures.push_back(std::move(texture));
        report.warnings.push_back(std::move(usage_note));
    } else {
        textures = encode_textures(maps, get_target(options.engine), progress);
        if (!maps.dropped_features.empty()) {
            report.warnings.push_back(std::format("not exported: {}", join(maps.dropped_features, ", ")));
        }
    }
    for (TextureFile& texture : textures) texture.memory.file.insert(0, get_file_prefix(source, options.engine));

    progress.update("writing", 0);
    const fs::path& directory = manifest.get_directory();
    const TemplateContext context{source, options, maps, textures};
    FileContents files = render_sidecars(context, fs::canonical(directory).filename().string());
    if (!options.plain) files.merge(render_files(context));
    if (!options.plain && options.engine == Engine::three) {
        if (std::optional<std::string> page = make_three_preview(context, progress)) {
            files["index.html"] = std::move(*page);
        } else {
            report.warnings.emplace_back("no index.html, because npm could not fetch three.js when Relief was built");
        }
    }
    for (TextureFile& texture : textures) {
        report.textures.push_back(texture.memory);
        files[texture.memory.file] = std::move(texture.bytes);
    }

    const std::string owner = get_export_owner(source, options);
    adopt_legacy_export(manifest, owner);
    OutputTransaction transaction(manifest, owner);
    for (const auto& [name, bytes] : files) {
        report.files.push_back(directory / name);
        transaction.write(name, bytes);
    }
    report.warnings.append_range(transaction.commit());
    remove_legacy_export_record(manifest);
    return report;
}

}  // namespace

std::vector<MaterialSource> find_export_sources(const fs::path& path, FindOptions options, const Progress& progress,
                                                std::vector<std::string>* warnings) {
    if (std::error_code error_code; fs::equivalent(path, options.excluded_directory, error_code)) {
        throw Error(path,
                    "is both source and output, so exported maps would be read as sources; choose another directory");
    }
    options.material_files = MaterialFiles::all;
    return find_materials(path, options, progress, warnings);
}

ExportReport export_material(const MaterialSource& source, const fs::path& output_directory,
                             const ExportOptions& options, const Progress& progress, BatchScope scope) {
    OutputManifest manifest(output_directory, make_output_options({&source, 1}, options.bake.force), progress);
    ExportReport report = write_export(source, manifest, options, progress);
    scope.add_member(source, "", get_export_owner(source, options));
    report.warnings.append_range(scope.commit(manifest, false, false));
    return report;
}

std::vector<std::string> export_batch(const std::vector<MaterialSource>& sources, const fs::path& output_directory,
                                      BatchScope scope, const ExportOptions& options, const ExportCallback& on_result,
                                      const Progress& progress) {
    OutputManifest root(output_directory, make_output_options(sources, options.bake.force), progress);
    bool has_failures = false;
    for (const MaterialSource& source : sources) {
        std::expected<ExportReport, std::string> result;
        try {
            result = write_export(source, *root.open_subdirectory(source.name), options, progress);
            scope.add_member(source, source.name, get_export_owner(source, options));
        } catch (const Error& error) {
            result = std::unexpected(error.what());
            has_failures = true;
        }
        on_result(source, result);
    }
    return scope.commit(root, true, has_failures);
}

}  // namespace relief
