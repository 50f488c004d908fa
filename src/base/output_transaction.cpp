#include "base/output_transaction.hpp"

#include <algorithm>
#include <format>

#include "base/hash.hpp"
#include "base/platform/platform.hpp"

namespace relief {
namespace fs = std::filesystem;

fs::path OutputTransaction::get_path(const std::string& name) const {
    return manifest_.get_directory() / name;
}

bool OutputTransaction::is_foreign(const FileStatus& status) const {
    if (status.state == FileState::missing || manifest_.is_forced()) return false;
    return status.state == FileState::foreign || get_command_name(status.record.owner) != get_command_name(owner_);
}

void OutputTransaction::throw_conflict(const std::string& name, const FileStatus& status) const {
    const std::string author = status.state == FileState::foreign
                                   ? std::format("was not written by `relief {}`", get_command_name(owner_))
                                   : std::format("is an output of `relief {}`", get_command_name(status.record.owner));
    throw Error(get_path(name), std::format("already exists and {}; choose another output directory, or use --force "
                                            "to have it overwritten",
                                            author));
}

void OutputTransaction::check_writable(const std::string& name) const {
    manifest_.options_.inputs->check_output(get_path(name));
    if (const FileStatus status = manifest_.get_status(name); is_foreign(status)) throw_conflict(name, status);
}

bool OutputTransaction::plan_write(const std::string& name, const FileStatus& status, OutputVersion version) {
    manifest_.options_.inputs->check_output(get_path(name));
    current_names_.insert(name);
    const bool is_identical = status.hash == version.hash;
    if (is_foreign(status)) {
        // An identical file stays its author's: if it were recorded, a later run would replace or remove it.
        if (is_identical) return false;
        throw_conflict(name, status);
    }
    const bool has_same_source = std::ranges::contains(status.record.versions, version.hash, &OutputVersion::hash);
    const bool keeps_edit = status.state == FileState::edited && !is_identical && !manifest_.is_forced();
    if (keeps_edit) {
        warnings_.push_back(std::format("{}: was edited, and is kept{}; --force replaces it", get_path(name).string(),
                                        has_same_source ? "" : " although it is out of date"));
        // The old record stays, so that the next run warns again.
        if (!has_same_source) return false;
    }
    records_[name] = {owner_, {std::move(version)}};
    if (keeps_edit || is_identical) return false;
    if (status.state == FileState::unverified) backup_names_.push_back(name);
    has_changes_ = true;
    return true;
}

bool OutputTransaction::write(const std::string& name, std::string_view bytes) {
    if (!plan_write(name, manifest_.get_status(name), {hash_bytes(bytes)})) return false;
    files_.write(get_path(name), bytes);
    return true;
}

std::optional<std::string> OutputTransaction::merge_edits(const std::string& name, const FileStatus& status,
                                                          const MergeOptions& options) try {
    std::string text = read_file(get_path(name));
    for (const OutputVersion& base : status.record.versions) {
        if (!base.text.empty()) text = options.merge(base.text, std::move(text));
    }
    return text;
} catch (const Error& error) {
    warnings_.push_back(std::format("{}; the edited file is kept, and was not updated", error.what()));
    return std::nullopt;
}

void OutputTransaction::write_merged(const std::string& name, const std::string& text, const MergeOptions& options) {
    const FileStatus status = manifest_.get_status(name);
    const OutputVersion version{hash_bytes(text), text};
    const bool has_other_changes = has_changes_;
    fs::path path = get_path(name);
    std::optional<std::string> merged;
    bool needs_write = false;
    if (status.state == FileState::edited && !status.hash.empty() && !is_foreign(status) && !manifest_.is_forced()) {
        manifest_.options_.inputs->check_output(path);
        current_names_.insert(name);
        merged = merge_edits(name, status, options);
        merged_text_ += merged ? *merged : read_file(path);
        if (!merged) return;
        if (*merged != text) warnings_.push_back(path.string() + ": its edits are kept; --force discards them");
        records_[name] = {owner_, {version}};
        needs_write = hash_bytes(*merged) != status.hash;
        has_changes_ |= needs_write;
        path = fs::canonical(path);  // a symbolic link is part of the edit
    } else {
        needs_write = plan_write(name, status, version);
    }
    if (options.make_placeholder && has_other_changes && records_.contains(name) && !is_read_only(path)) {
        const std::string placeholder = options.make_placeholder(merged);
        placeholders_.write(path, placeholder);
        if (!merged) placeholder_versions_[name] = {hash_bytes(placeholder)};
        needs_write = true;
    }
    if (needs_write) files_.write(path, merged.value_or(text));
}

fs::path OutputTransaction::stage(const std::string& name) {
    check_writable(name);
    return streamed_files_[name] = files_.stage(get_path(name));
}

std::vector<std::string> OutputTransaction::commit_partial() {
    for (const auto& [name, temporary] : streamed_files_) {
        if (!plan_write(name, manifest_.get_status(name), {hash_file(temporary)})) files_.discard(get_path(name));
    }
    manifest_.progress_.throw_if_cancelled();
    for (const std::string& name : backup_names_) warnings_.push_back(manifest_.back_up(name));

    std::map<std::string, OutputRecord> pending_records = records_;
    for (const auto& [name, version] : placeholder_versions_) pending_records[name].versions.push_back(version);
    manifest_.log_pending_records(pending_records);
    placeholders_.commit();
    files_.commit();
    manifest_.set_records(records_);
    return std::move(warnings_);
}

std::vector<std::string> OutputTransaction::commit() {
    std::vector<std::string> warnings = commit_partial();
    const auto is_current = [&](const std::string& name) {
        return current_names_.contains(name) || merged_text_.contains(name);
    };
    warnings.append_range(manifest_.remove_stale_files(owner_, is_current));
    return warnings;
}

}  // namespace relief
