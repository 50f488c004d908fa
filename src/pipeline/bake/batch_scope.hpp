#pragma once

#include <span>

#include "base/output_manifest.hpp"
#include "relief/material.hpp"

namespace relief {

/// What one command has written from one source tree to one output directory, over all its runs. With it, a run
/// removes the outputs of deleted materials, and leaves those of other trees.
class BatchScope {
public:
    /// Tracks nothing, for a run that does not cover a whole tree.
    BatchScope() = default;
    /// `command` includes the options that give a material a separate set of outputs.
    BatchScope(std::string_view command, std::filesystem::path source_tree, std::filesystem::path output_directory);

    /// Whether `sources` go to subdirectories. A batch that shrinks to one material keeps its paths.
    /// `is_legacy_member` tells that release 0.1.0 wrote the first source's outputs as part of a batch.
    [[nodiscard]] bool is_batch(std::span<const MaterialSource> sources, bool is_legacy_member) const;

    void add_member(const MaterialSource& source, const std::filesystem::path& subdirectory, const std::string& owner);

    /// Records the members. Unless the run had failures, it also removes the outputs of earlier members whose source
    /// is gone, or now has other outputs. Returns messages about those.
    std::vector<std::string> commit(OutputManifest& root, bool is_batch_run, bool has_failures) const;

private:
    [[nodiscard]] bool is_stale(const std::string& source) const;

    std::string id_;  ///< contains a hash of the tree's relative path, so that it reveals no path
    std::filesystem::path source_tree_;
    std::filesystem::path output_directory_;
    BatchMembers members_;
    std::set<std::string> sources_;
};

}  // namespace relief
