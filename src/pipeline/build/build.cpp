#include "pipeline/build/build.hpp"

#include <expected>

#include <nlohmann/json.hpp>

#include "base/archive.hpp"
#include "base/files.hpp"
#include "base/parallel.hpp"
#include "base/paths.hpp"
#include "pipeline/build/build_steps.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view manifest_name = "manifest.json";

struct AssetOutput {
    std::string path;
    bool was_built = false;
};

using AssetResult = std::expected<AssetOutput, std::string>;

/// Escapes `path` for a Makefile rule, which Ninja also reads.
std::string escape_depfile_path(const fs::path& path) {
    std::string text;
    for (const char character : path.generic_string()) {
        if (character == '\n') throw Error(path, "has a line break in its name, which a depfile cannot represent");
        if (character == ' ' || character == '#') text += '\\';
        text.append(character == '$' ? 2 : 1, character);
    }
    return text;
}

void write_depfile(const fs::path& depfile, const fs::path& manifest, const std::set<std::string>& inputs) {
    std::string rule = escape_depfile_path(manifest) + ":";
    for (const std::string& input : inputs) {
        check_not_overwriting(input, depfile);
        // A missing prerequisite would make the rule permanently out of date.
        if (stat_file(input) != FileStat()) rule += " \\\n  " + escape_depfile_path(input);
    }
    write_file(depfile, rule + "\n");
}

/// Resolves symbolic links and drops a trailing slash, so that directories can be compared.
fs::path to_canonical_directory(const fs::path& directory) {
    std::error_code error_code;
    const fs::path canonical_path = fs::weakly_canonical(fs::absolute(directory.empty() ? "." : directory), error_code);
    if (error_code) throw Error(directory, error_code.message());
    return canonical_path.has_filename() ? canonical_path : canonical_path.parent_path();
}

std::vector<AssetResult> run_asset_steps(const std::vector<Asset>& assets, BuildGraph& graph,
                                         const BuildSettings& settings) {
    std::vector<AssetResult> results(assets.size());
    std::atomic<int> started_count = 0;
    parallel_each(static_cast<int>(assets.size()), [&](int i) {
        settings.progress.update("building", static_cast<float>(started_count++) / std::ssize(assets));
        const auto body = [&](BuildStep& step) { return build_asset(assets[i], step, settings); };
        try {
            results[i]->path = graph.run(make_cache_key(assets[i]), body, &results[i]->was_built);
        } catch (const Error& error) {
            results[i] = std::unexpected(error.what());
        }
    });
    return results;
}

}  // namespace

BuildReport build_assets(const fs::path& list, const BuildOptions& options, const Progress& progress) {
    DependencyTracker tracker;
    BuildSettings settings{.source_directory = to_canonical_directory(list.parent_path()),
                           .effect_compiler = options.effect_compiler,
                           .progress = progress};
    const TomlValue file = tracker.read_toml(settings.source_directory / list.filename(), {});
    const fs::path default_directory = list.parent_path() / get_output_directory(file);
    const fs::path output_directory = options.output_directory.empty() ? default_directory : options.output_directory;
    settings.output_directory = to_canonical_directory(output_directory);
    if (is_within(settings.source_directory, settings.output_directory))
        throw Error(output_directory, "contains the asset list; choose another output directory");
    const AssetList asset_list = read_assets(file, settings.output_directory, tracker);

    BuildGraph graph(settings.output_directory, settings.source_directory, options.force, progress);
    BuildReport report{.manifest = (output_directory / manifest_name).lexically_normal(), .errors = asset_list.errors};
    std::vector<AssetResult> results;
    try {
        results = run_asset_steps(asset_list.assets, graph, settings);
    } catch (const Cancelled&) {
        graph.finish(false);
        throw;
    }
    nlohmann::json outputs = nlohmann::json::object();
    for (std::size_t i = 0; i < results.size(); ++i) {
        const std::string name =
            asset_list.assets[i].file.lexically_proximate(settings.source_directory).generic_string();
        if (results[i]) {
            outputs[name] = results[i]->path;
            ++(results[i]->was_built ? report.built_count : report.unchanged_count);
        } else {
            report.failed_assets.push_back(name);
        }
    }
    report.errors.append_range(graph.get_errors());
    report.written_files = {graph.get_written_files().begin(), graph.get_written_files().end()};

    if (report.errors.empty()) {
        const nlohmann::json manifest{{"format", 1}, {"assets", outputs}};
        const std::string text = manifest.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
        graph.run("manifest" + text, [&](BuildStep& step) {
            step.write(manifest_name, text);
            return "";
        });
    } else {
        graph.remove_output(std::string(manifest_name));
    }
    graph.finish(report.errors.empty());
    report.warnings = {graph.get_warnings().begin(), graph.get_warnings().end()};
    if (options.depfile.empty() || !report.errors.empty()) return report;

    std::set<std::string> inputs = graph.get_inputs();
    for (const auto& [input, stamp] : tracker.get_files()) inputs.insert(input.string());
    write_depfile(options.depfile, report.manifest, inputs);
    fs::last_write_time(report.manifest, fs::file_time_type::clock::now());
    return report;
}

}  // namespace relief
