// Groups the files of a directory into materials, and selects a file for each texture slot.
#pragma once

#include "material/map_names.hpp"

namespace relief {

struct Candidate {
    SourceFile file;
    MapName name;
};

struct CandidateGroup {
    std::string label;  ///< may be empty
    std::vector<Candidate> candidates;

    [[nodiscard]] bool has_slot(TextureSlot slot) const;
    [[nodiscard]] bool has_relief_source() const {
        return has_slot(TextureSlot::normal) || has_slot(TextureSlot::height);
    }
};

/// Classification by pixel content, for files whose names are inconclusive.
enum class ImageClass { tangent_space_normals, object_space_normals, grayscale, other, unreadable };
ImageClass classify_image(const SourceFile& file);

/// A candidate for `slot`, regardless of the file's name.
Candidate make_candidate(const SourceFile& file, TextureSlot slot);

/// Returns the groups that have a height or normal map. If there are none, returns one group of the remaining maps.
std::vector<CandidateGroup> group_files(const std::vector<SourceFile>& files, const Progress& progress);

/// Selects the best candidate for each slot that `options` does not override. The result's name is not set.
MaterialSource select_maps(const CandidateGroup& group, const FindOptions& options);

}  // namespace relief
