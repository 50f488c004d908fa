#include <algorithm>
#include <expected>
#include <format>
#include <mutex>
#include <ranges>

#include "base/output_transaction.hpp"
#include "base/parallel.hpp"
#include "material/names.hpp"
#include "material/surface.hpp"
#include "pipeline/bake/bake_material.hpp"
#include "pipeline/bake/batch_record.hpp"
#include "pipeline/bake/batch_scope.hpp"
#include "pipeline/bake/contact_sheet.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

struct ItemOutput {
    BatchEntry entry;
    bool is_unchanged = false;
    std::vector<std::string> warnings;
};

/// The error is a message; an empty one means that the item has not been processed.
using ItemResult = std::expected<ItemOutput, std::string>;

class Batch {
public:
    Batch(const std::vector<MaterialSource>& sources, const fs::path& output_directory, const BakeOptions& options,
          const Progress& progress)
        : sources_(sources),
          options_(options),
          progress_(progress),
          root_(std::make_unique<OutputManifest>(output_directory, make_output_options(sources, options.force),
                                                 progress)),
          record_(read_batch_record(output_directory)),
          results_(sources.size(), std::unexpected("")) {}

    BatchReport run(BatchScope scope) {
        if (!record_.legacy_entries.empty())
            root_->adopt_unverified(contact_sheet_owner, std::string(contact_sheet_name));
        OutputTransaction(*root_, contact_sheet_owner).check_writable(std::string(contact_sheet_name));
        try {
            bake_items(std::views::iota(0, static_cast<int>(sources_.size())) | std::ranges::to<std::vector>(),
                       std::nullopt);
            apply_majority_convention();
        } catch (const Cancelled&) {
            save_record();
            throw;
        }
        BatchReport report{make_items(), root_->get_directory() / contact_sheet_name};
        const auto failed_count = std::ranges::count(results_, false, &ItemResult::has_value);
        try {
            save_record();
            OutputTransaction transaction(*root_, contact_sheet_owner);
            transaction.write(std::string(contact_sheet_name),
                              encode_image(draw_contact_sheet(report.items), report.contact_sheet));
            report.output_warnings = transaction.commit();
            for (int index = 0; index < std::ssize(results_); ++index) {
                if (!results_[index]) continue;
                scope.add_member(sources_[index], get_subdirectory(index),
                                 get_bake_owner(options_.layout, results_[index]->entry.file_names.back()));
            }
            report.output_warnings.append_range(scope.commit(*root_, true, failed_count > 0));
        } catch (const Error& error) {
            // On a full disk, this must not hide that materials failed too.
            throw Error(std::format("{}; {} of {} materials failed", error.what(), failed_count, results_.size()));
        }
        return report;
    }

private:
    static inline const std::string contact_sheet_owner = "bake contact-sheet";

    /// An output directory, which stays open until its last material is done. Single textures share one.
    struct Subdirectory {
        std::mutex mutex;
        int pending_count = 0;
        std::unique_ptr<OutputManifest> manifest;
    };

    [[nodiscard]] const fs::path& get_subdirectory(int index) const {
        return options_.layout == OutputLayout::material ? sources_[index].name : sources_[index].directory;
    }

    OutputManifest& open_manifest(int index) {
        const fs::path& path = get_subdirectory(index);
        if (path.empty()) return *root_;
        Subdirectory& subdirectory = subdirectories_.at(path);
        const std::scoped_lock lock(subdirectory.mutex);
        if (!subdirectory.manifest) subdirectory.manifest = root_->open_subdirectory(path);
        return *subdirectory.manifest;
    }

    void release_manifest(int index) {
        Subdirectory& subdirectory = subdirectories_.at(get_subdirectory(index));
        const std::scoped_lock lock(subdirectory.mutex);
        if (--subdirectory.pending_count <= 0) subdirectory.manifest.reset();
    }

    /// Runs `job` on each index on `lane_count` threads (0 for all), and turns its exceptions into item results.
    void process_items(const std::vector<int>& indices, int lane_count, const std::function<void(int)>& job) {
        for (const int index : indices) ++subdirectories_[get_subdirectory(index)].pending_count;
        std::atomic<std::size_t> next = 0;
        parallel_each(lane_count > 0 ? lane_count : get_thread_count(), [&](int /*lane*/) {
            for (std::size_t position = next++; position < indices.size(); position = next++) {
                const int index = indices[position];
                progress_.update("baking", std::min(1.0F, static_cast<float>(done_count_) / std::ssize(results_)));
                try {
                    job(index);
                } catch (const Error& error) {
                    results_[index] = std::unexpected(error.what());
                } catch (const std::bad_alloc&) {
                    results_[index] = std::unexpected(sources_[index].name.string() + ": out of memory");
                }
                release_manifest(index);
                if (results_[index] || !results_[index].error().empty()) ++done_count_;
            }
        });
    }

    /// Small maps are baked concurrently. A large one occupies all cores alone, and one per core would exhaust memory.
    void bake_items(const std::vector<int>& indices, std::optional<NormalMapConvention> convention) {
        constexpr int max_small_dimension = 2048;
        constexpr int large_lane_count = 2;  // one decodes its files, on few threads, while the other searches
        std::vector<SourceSummary> summaries(sources_.size());
        process_items(indices, 0, [&](int index) {
            results_[index] = std::unexpected("");
            const SourceSummary& summary = summaries[index] = summarize_source(sources_[index], options_);
            if (const BatchEntry* entry = convention ? nullptr : find_unchanged_entry(index, summary.input_hash)) {
                results_[index] = ItemOutput{*entry, true};
            } else if (summary.max_dimension <= max_small_dimension) {
                results_[index] = bake_item(index, summary.input_hash, convention);
            }
        });
        const auto is_pending = [&](int index) { return !results_[index] && results_[index].error().empty(); };
        process_items(indices | std::views::filter(is_pending) | std::ranges::to<std::vector>(), large_lane_count,
                      [&](int index) { results_[index] = bake_item(index, summaries[index].input_hash, convention); });
    }

    /// Few normal maps have an ambiguous Y convention, so baking those twice costs less than analyzing all maps first.
    void apply_majority_convention() {
        int opengl_margin = 0;
        std::vector<int> ambiguous_indices;
        for (int index = 0; index < std::ssize(results_); ++index) {
            if (!results_[index] || !sources_[index].maps.contains(TextureSlot::normal)) continue;
            const DetectedParameters& parameters = results_[index]->entry.parameters;
            if (parameters.convention_source == DetectionSource::assumed ||
                parameters.convention_source == DetectionSource::batch) {
                ambiguous_indices.push_back(index);
            } else {
                opengl_margin += parameters.normal_convention == NormalMapConvention::opengl ? 1 : -1;
            }
        }
        if (opengl_margin == 0) return;
        const NormalMapConvention convention =
            opengl_margin > 0 ? NormalMapConvention::opengl : NormalMapConvention::directx;
        std::vector<int> mismatched_indices;
        for (const int index : ambiguous_indices) {
            DetectedParameters& parameters = results_[index]->entry.parameters;
            if (parameters.normal_convention != convention) mismatched_indices.push_back(index);
            parameters.convention_source = DetectionSource::batch;
            std::erase(parameters.warnings, ambiguous_convention_warning);
        }
        bake_items(mismatched_indices, convention);
    }

    /// An edit of an output does not make it stale, so it triggers no rebake.
    const BatchEntry* find_unchanged_entry(int index, const std::string& input_hash) {
        const auto found = record_.entries.find(sources_[index].name.generic_string());
        if (options_.force || found == record_.entries.end() || found->second.input_hash != input_hash) return nullptr;
        const OutputManifest& manifest = open_manifest(index);
        for (const auto& [name, hash] : std::views::zip(found->second.file_names, found->second.file_hashes)) {
            if (!manifest.is_up_to_date(name, hash)) return nullptr;
        }
        return &found->second;
    }

    ItemOutput bake_item(int index, const std::string& input_hash, std::optional<NormalMapConvention> convention) {
        BakeOptions options = options_;
        if (convention) options.surface.fallback_convention = convention;
        const auto legacy = record_.legacy_entries.find(sources_[index].name.generic_string());
        auto [report, hashes] = bake_material(sources_[index], open_manifest(index), options,
                                              legacy != record_.legacy_entries.end() ? &legacy->second : nullptr,
                                              progress_.without_reporting());
        BatchEntry entry{input_hash, report, {}, std::move(hashes), encode_image(report.thumbnail, "thumbnail.jpg")};
        for (const fs::path& file : report.files) entry.file_names.push_back(file.filename().string());
        return {std::move(entry), false, std::move(report.output_warnings)};
    }

    void save_record() {
        for (const auto& [source, result] : std::views::zip(sources_, results_)) {
            if (!result) continue;
            record_.entries[source.name.generic_string()] = result->entry;
            record_.legacy_entries.erase(source.name.generic_string());
        }
        if (!record_.entries.empty()) write_batch_record(root_->get_directory(), record_);
    }

    [[nodiscard]] std::vector<BatchItem> make_items() const {
        std::vector<BatchItem> items(sources_.size());
        parallel_each(static_cast<int>(items.size()), [&](int index) {
            BatchItem& item = items[index] = {sources_[index]};
            if (!results_[index]) {
                item.error = results_[index].error();
                return;
            }
            const auto& [entry, is_unchanged, warnings] = *results_[index];
            item.unchanged = is_unchanged;
            item.report = {entry.parameters};
            item.report.output_warnings = warnings;
            item.report.thumbnail = decode_image(entry.thumbnail, root_->get_directory() / batch_record_name);
            for (const std::string& name : entry.file_names) {
                item.report.output =
                    item.report.files.emplace_back(root_->get_directory() / get_subdirectory(index) / name);
            }
        });
        return items;
    }

    const std::vector<MaterialSource>& sources_;
    const BakeOptions& options_;
    const Progress& progress_;
    std::unique_ptr<OutputManifest> root_;
    std::map<fs::path, Subdirectory> subdirectories_;
    BatchRecord record_;
    std::vector<ItemResult> results_;
    std::atomic<int> done_count_ = 0;
};

}  // namespace

BatchReport bake_batch(const std::vector<MaterialSource>& sources, const fs::path& output_directory,
                       const BakeOptions& options, const Progress& progress) {
    validate_options(options);
    return Batch(sources, output_directory, options, progress).run({});
}

BatchReport bake(const fs::path& source, const fs::path& output_directory, const BakeOptions& options,
                 const std::map<TextureSlot, MapSource>& overrides, const Progress& progress) {
    if (output_directory.empty()) throw Error("the output directory has no name; use . for the current directory");
    validate_options(options);
    const FindOptions find_options{overrides, options.surface.normal_convention.value_or(NormalMapConvention::opengl),
                                   output_directory};
    std::vector<std::string> warnings;
    const std::vector<MaterialSource> sources = find_materials(source, find_options, progress, &warnings);
    // Overrides can select a subset of the tree.
    BatchScope scope;
    if (overrides.empty()) scope = {std::format("bake {}", to_string(options.layout)), source, output_directory};
    if (scope.is_batch(
            sources,
            sources.size() == 1 &&
                read_batch_record(output_directory).legacy_entries.contains(sources.front().name.generic_string()))) {
        BatchReport report = Batch(sources, output_directory, options, progress).run(std::move(scope));
        report.output_warnings.append_range(warnings);
        return report;
    }
    OutputManifest manifest(output_directory, make_output_options(sources, options.force), progress);
    BakeReport report = bake_material(sources.front(), manifest, options, nullptr, progress).report;
    scope.add_member(sources.front(), "", get_bake_owner(options.layout, report.output.filename()));
    report.output_warnings.append_range(scope.commit(manifest, false, false));
    report.output_warnings.append_range(warnings);
    return {{{sources.front(), std::move(report)}}};
}

}  // namespace relief
