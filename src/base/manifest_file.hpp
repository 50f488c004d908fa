// The contents and the text format of `.relief-manifest`. docs/outputs.md specifies the format.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace relief {

inline constexpr std::string_view manifest_file_name = ".relief-manifest";

/// Contents that Relief generated for a file.
struct OutputVersion {
    std::string hash;
    std::string text;  ///< only for a mergeable file: the base of the three-way merge
    bool operator==(const OutputVersion&) const = default;
};

struct OutputRecord {
    /// The command's name, optionally followed by a space and a qualifier. A run removes only its owner's stale files.
    std::string owner;
    std::vector<OutputVersion> versions;  ///< one, or several after an interrupted run
    bool operator==(const OutputRecord&) const = default;
};

/// One item of a batch: the files of `owner` in a subdirectory's manifest, or in this one if `directory` is empty.
struct BatchMember {
    std::string directory;
    std::string owner;
    auto operator<=>(const BatchMember&) const = default;
};

/// The value is the member's source file, relative to the batch's source tree.
using BatchMembers = std::map<BatchMember, std::string>;

struct ManifestData {
    std::map<std::string, OutputRecord> files;    ///< by path relative to the directory
    std::map<std::string, BatchMembers> batches;  ///< by batch identifier
    bool operator==(const ManifestData&) const = default;

    /// Whether any file is owned by `command`.
    [[nodiscard]] bool has_files(std::string_view command) const;
};

std::string_view get_command_name(std::string_view owner);

/// Stops at the first malformed entry, so corruption can only make files look foreign. Skips paths that leave the
/// directory. Throws an Error that names `file` if the format version is newer than this program's.
ManifestData parse_manifest(const std::string& text, const std::filesystem::path& file);

/// Empty if `directory` has no manifest.
ManifestData read_manifest(const std::filesystem::path& directory);

std::string format_manifest(const ManifestData& data);

/// An entry that may be appended to a manifest, to add a version of the file `name`.
std::string format_manifest_entry(const std::string& name, const std::string& owner, const OutputVersion& version);

}  // namespace relief
