// The one policy of every command that writes a directory (docs/outputs.md): replace unedited outputs, keep edits,
// remove stale outputs, and fail on foreign files.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "base/files.hpp"
#include "base/manifest_file.hpp"
#include "relief/progress.hpp"

namespace relief {

struct OutputOptions {
    bool force = false;                        ///< replace edited and foreign files too
    std::shared_ptr<const InputFiles> inputs;  ///< never replaced or removed, even with `force`
};

/// An output directory, locked against other commands, and the record of what Relief wrote there. Files are written
/// through OutputTransaction. Names are relative to the directory, with forward slashes. Thread safe.
class OutputManifest {
public:
    /// Creates `directory`, and blocks until no other manifest has it open. If nothing is written, the destructor
    /// removes the directories that it created.
    OutputManifest(std::filesystem::path directory, OutputOptions options, Progress progress = {});
    OutputManifest(const OutputManifest&) = delete;
    OutputManifest& operator=(const OutputManifest&) = delete;
    ~OutputManifest();

    [[nodiscard]] const std::filesystem::path& get_directory() const { return directory_; }
    /// Opens a subdirectory with the same options. Throws if it is a link to this directory, which would deadlock.
    [[nodiscard]] std::unique_ptr<OutputManifest> open_subdirectory(const std::filesystem::path& subdirectory) const;
    [[nodiscard]] bool is_forced() const { return options_.force; }
    [[nodiscard]] bool contains(const std::string& name) const;
    [[nodiscard]] bool has_files(std::string_view command) const;

    /// Whether `name` exists and was last generated with `hash`. It may have been edited since.
    [[nodiscard]] bool is_up_to_date(const std::string& name, const std::string& hash) const;

    /// Migration: records that a release without manifests generated `version` of `name`.
    void adopt(const std::string& owner, const std::string& name, OutputVersion version);
    /// The same, if `name` exists and its generated contents are unknown. It is backed up before it is replaced.
    void adopt_unverified(const std::string& owner, const std::string& name);

    /// Removes `name` if it is an unedited output.
    void remove(const std::string& name);
    /// Removes the unedited files of `owner` for which `is_current` is false or empty. Returns warnings.
    std::vector<std::string> remove_stale_files(const std::string& owner,
                                                const std::function<bool(const std::string&)>& is_current = {});

    [[nodiscard]] BatchMembers get_batch_members(const std::string& batch_id) const;
    /// A member belongs to the batch that wrote it last, so this takes `members` from any other batch.
    void add_batch_members(const std::string& batch_id, const BatchMembers& members);
    /// Removes the member's files, unless one was edited. Returns messages that say which happened.
    std::vector<std::string> remove_batch_member(const std::string& batch_id, const BatchMember& member);

private:
    friend class OutputTransaction;

    enum class FileState { missing, foreign, unedited, edited, unverified };

    struct FileStatus {
        FileState state = FileState::missing;
        std::string hash;  ///< of the current contents; empty if it is not a regular file
        OutputRecord record;
    };

    void acquire_lock();
    [[nodiscard]] FileStatus get_status(const std::string& name) const;
    [[nodiscard]] std::string back_up(const std::string& name) const;
    /// Persists `records` as additional versions before their files are renamed, so a kill cannot make one look edited.
    void log_pending_records(const std::map<std::string, OutputRecord>& records);
    void set_records(const std::map<std::string, OutputRecord>& records);
    void remove_output(const std::string& name, std::vector<std::string>& warnings);
    std::vector<std::string> remove_unedited_owner(const std::string& owner);

    std::filesystem::path directory_;
    OutputOptions options_;
    Progress progress_;
    CreatedDirectories created_directories_;
    std::shared_ptr<void> lock_;
    mutable std::mutex mutex_;
    ManifestData data_;
    bool has_adopted_records_ = false;  ///< that are not on disk yet
    bool is_appendable_ = false;        ///< this object wrote the file, so its last entry is not truncated
    bool is_dirty_ = false;
};

}  // namespace relief
