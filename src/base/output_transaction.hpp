#pragma once

#include <functional>
#include <optional>

#include "base/output_manifest.hpp"

namespace relief {

/// How to update a text file that users are expected to edit.
struct MergeOptions {
    /// Returns `edited` with the generator's changes since `base` applied. An Error leaves the file as it is.
    std::function<std::string(const std::string& base, std::string edited)> merge;
    /// Optional. Returns the contents that the file has while the transaction's other files are renamed, which must
    /// fail to load and must be understood by `merge`. `edited` is the final text, or nullopt if there is no edit.
    std::function<std::string(const std::optional<std::string>& edited)> make_placeholder;
};

/// Files of one owner that are committed together or not at all. Every write throws an Error on a foreign file, an
/// input or a read-only file. Not thread safe, but several transactions may share a manifest.
class OutputTransaction {
public:
    OutputTransaction(OutputManifest& manifest, std::string owner) : manifest_(manifest), owner_(std::move(owner)) {}

    /// Throws what a write of `name` would, for a job to fail before it does expensive work.
    void check_writable(const std::string& name) const;

    /// Returns false if the file stays as it is, because it is identical or edited.
    bool write(const std::string& name, std::string_view bytes);

    /// Like write(), but merges into an edited file. Stale files that it mentions are retained. Call it last.
    void write_merged(const std::string& name, const std::string& text, const MergeOptions& options);

    /// Returns a temporary file for a streaming writer, which must be closed before commit().
    std::filesystem::path stage(const std::string& name);

    /// Renames the files, then removes the owner's stale ones. Returns warnings, each of which names a file.
    std::vector<std::string> commit();

    /// Like commit(), for an owner that has other current files.
    std::vector<std::string> commit_partial();

private:
    using FileState = OutputManifest::FileState;
    using FileStatus = OutputManifest::FileStatus;

    [[nodiscard]] std::filesystem::path get_path(const std::string& name) const;
    [[nodiscard]] bool is_foreign(const FileStatus& status) const;
    [[noreturn]] void throw_conflict(const std::string& name, const FileStatus& status) const;
    /// Applies the policy, and returns whether to replace the file.
    bool plan_write(const std::string& name, const FileStatus& status, OutputVersion version);
    std::optional<std::string> merge_edits(const std::string& name, const FileStatus& status,
                                           const MergeOptions& options);

    OutputManifest& manifest_;
    std::string owner_;
    StagedFiles files_;
    StagedFiles placeholders_;
    bool has_changes_ = false;
    std::set<std::string> current_names_;
    std::map<std::string, OutputRecord> records_;  ///< as they will be after the commit
    std::map<std::string, OutputVersion> placeholder_versions_;
    std::map<std::string, std::filesystem::path> streamed_files_;
    std::vector<std::string> backup_names_;
    std::string merged_text_;
    std::vector<std::string> warnings_;
};

}  // namespace relief
