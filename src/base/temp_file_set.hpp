#pragma once

#include <filesystem>
#include <memory>

namespace relief {

/// This process's temporary files in one directory. It holds the lock on `.relief-N.lock`, and names its files
/// `.relief-N-*.part`. An unlocked lock file belonged to a killed process, so its next owner removes those files; no
/// other writer has to list the directory.
class TempFileSet {
public:
    /// The set that all concurrent writers in `directory` share. Thread safe.
    static std::shared_ptr<const TempFileSet> get_shared(const std::filesystem::path& directory);

    explicit TempFileSet(const std::filesystem::path& directory);
    TempFileSet(const TempFileSet&) = delete;
    TempFileSet& operator=(const TempFileSet&) = delete;
    ~TempFileSet();

    [[nodiscard]] std::filesystem::path make_path() const;

private:
    std::filesystem::path stem_;
    std::shared_ptr<void> lock_;
};

}  // namespace relief
