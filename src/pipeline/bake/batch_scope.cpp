#include "pipeline/bake/batch_scope.hpp"

#include <format>

#include "base/hash.hpp"
#include "material/source_files.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view single_material_suffix = " single";

/// The file without which the material would not exist.
fs::path get_defining_file(const MaterialSource& source) {
    if (!source.material_file.empty()) return source.material_file;
    const TextureSlot slot = source.maps.contains(TextureSlot::height) ? TextureSlot::height : TextureSlot::normal;
    return source.maps.at(slot).file.get_display_path();
}

}  // namespace

BatchScope::BatchScope(std::string_view command, fs::path source_tree, fs::path output_directory)
    : source_tree_(std::move(source_tree)), output_directory_(std::move(output_directory)) {
    std::error_code error_code;
    if (!fs::is_directory(source_tree_, error_code) && !is_zip(source_tree_)) return;
    const fs::path relative_tree =
        fs::proximate(fs::absolute(source_tree_), fs::absolute(output_directory_), error_code);
    id_ = std::format("{} {}", command, hash_bytes((relative_tree / "").generic_string()));
}

bool BatchScope::is_batch(std::span<const MaterialSource> sources, bool is_legacy_member) const {
    if (sources.size() > 1) return true;
    if (id_.empty()) return false;
    // Naming the material's own directory has always meant a single material.
    return (is_legacy_member && !sources.front().directory.empty()) ||
           read_manifest(output_directory_).batches.contains(id_);
}

void BatchScope::add_member(const MaterialSource& source, const fs::path& subdirectory, const std::string& owner) {
    if (id_.empty()) return;
    const std::string file = get_defining_file(source).lexically_proximate(source_tree_).generic_string();
    members_[{subdirectory.generic_string(), owner}] = file;
    sources_.insert(file);
}

/// A material that was merely skipped keeps its outputs, so this tests for the file itself.
bool BatchScope::is_stale(const std::string& source) const {
    if (sources_.contains(source)) return true;
    std::error_code error_code;
    if (fs::status(source_tree_ / source, error_code).type() != fs::file_type::not_found) return false;
    // An entry of a zip archive is gone only if this run has listed that archive.
    for (fs::path parent = fs::path(source).parent_path(); !parent.empty(); parent = parent.parent_path()) {
        if (!fs::is_regular_file(source_tree_ / parent, error_code)) continue;
        const std::string prefix = parent.generic_string() + '/';
        const auto next = sources_.lower_bound(prefix);
        return next != sources_.end() && next->starts_with(prefix);
    }
    return true;
}

std::vector<std::string> BatchScope::commit(OutputManifest& root, bool is_batch_run, bool has_failures) const {
    if (id_.empty()) return {};
    const std::string single_id = id_ + std::string(single_material_suffix);
    root.add_batch_members(is_batch_run ? id_ : single_id, members_);
    std::vector<std::string> messages;
    if (has_failures) return messages;
    for (const std::string& id : {id_, single_id}) {
        for (const auto& [member, source] : root.get_batch_members(id)) {
            if (!members_.contains(member) && is_stale(source))
                messages.append_range(root.remove_batch_member(id, member));
        }
    }
    return messages;
}

}  // namespace relief
