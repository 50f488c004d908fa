// Whole-file reads, and atomic writes.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace relief {

class TempFileSet;

/// Throws an Error that names `path` and the cause.
std::string read_file(const std::filesystem::path& path);

/// The files that a job reads, and so must never write or delete. Paths are compared with symbolic links resolved.
class InputFiles {
public:
    InputFiles() = default;
    explicit InputFiles(const std::set<std::filesystem::path>& paths);

    [[nodiscard]] bool contains(const std::filesystem::path& path) const;
    /// Throws if `output` is one of the files.
    void check_output(const std::filesystem::path& output) const;

private:
    std::set<std::filesystem::path> canonical_paths_;
};

/// Throws if writing `output` would replace `input`, under this or any other name.
void check_not_overwriting(const std::filesystem::path& input, const std::filesystem::path& output);

/// Creates directories, and on destruction removes those that are still empty.
class CreatedDirectories {
public:
    CreatedDirectories() = default;
    CreatedDirectories(const CreatedDirectories&) = delete;
    CreatedDirectories& operator=(const CreatedDirectories&) = delete;
    ~CreatedDirectories();

    /// Creates `directory` and its missing parents. An Error names `output`.
    void create(const std::filesystem::path& directory, const std::filesystem::path& output);

private:
    std::vector<std::filesystem::path> directories_;
};

enum class Durability {
    synced,    ///< flushed to disk before the rename, so that a power failure leaves the old or the new contents
    unsynced,  ///< for caches, which validate their contents
};

/// Outputs that are written to temporary files in their own directories, and renamed by commit() in the order of
/// staging. A replaced file keeps its permissions. Without a commit, the destructor removes the temporary files and the
/// directories created for them; after a kill, the next write in that directory removes the files. Thread safe.
class StagedFiles {
public:
    explicit StagedFiles(Durability durability = Durability::synced) : durability_(durability) {}
    StagedFiles(const StagedFiles&) = delete;
    StagedFiles& operator=(const StagedFiles&) = delete;
    ~StagedFiles();

    /// Returns an empty temporary file for a writer that opens its own stream. Throws if `output` is read-only.
    std::filesystem::path stage(const std::filesystem::path& output);
    void write(const std::filesystem::path& output, std::string_view bytes);
    /// Withdraws a staged `output`.
    void discard(const std::filesystem::path& output);
    void commit();

private:
    struct Rename {
        std::filesystem::path temporary;
        std::filesystem::path output;
        std::shared_ptr<const TempFileSet> owner;
    };

    Durability durability_;
    std::mutex mutex_;
    CreatedDirectories created_directories_;
    std::vector<Rename> renames_;
};

/// Writes one file atomically, creating its directory if necessary.
void write_file(const std::filesystem::path& output, std::string_view bytes,
                Durability durability = Durability::synced);

/// The message for the current errno.
std::string get_errno_message();

}  // namespace relief
