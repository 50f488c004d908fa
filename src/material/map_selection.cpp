#include <algorithm>
#include <format>
#include <tuple>

#include "material/grouping.hpp"
#include "material/names.hpp"

namespace relief {
namespace {

/// Keeps the candidates with the highest `get_score(candidate)`.
template <typename GetScore>
void keep_highest_scoring(std::vector<const Candidate*>& candidates, GetScore get_score) {
    if (candidates.size() < 2) return;
    std::map<std::invoke_result_t<GetScore, const Candidate&>, std::vector<const Candidate*>> by_score;
    for (const Candidate* candidate : candidates) by_score[get_score(*candidate)].push_back(candidate);
    candidates = by_score.rbegin()->second;
}

/// Quantization steps are more visible than blur, so for height maps bit depth ranks above resolution.
std::tuple<bool, int, ComponentType, int> get_quality_score(const SourceFile& file, TextureSlot slot) try {
    const ImageInfo info = decode_image_info(file.read(), file.get_display_path());
    const ImageFormat format = get_image_format(file.get_display_path());
    const int fidelity = format == ImageFormat::dds ? 0 : (format == ImageFormat::jpeg ? 1 : 2);
    return {slot == TextureSlot::height && info.component_type != ComponentType::u8, info.width * info.height,
            info.component_type, fidelity};
} catch (const Error&) {
    return {};
}

/// Detects duplicates, as when a ZIP archive is next to its extracted directory.
bool is_duplicate(const SourceFile& file, const SourceFile& original) try {
    return file.get_display_path().filename() == original.get_display_path().filename() &&
           file.read() == original.read();
} catch (const Error&) {
    return false;
}

std::vector<const Candidate*> find_best_candidates(TextureSlot slot, const CandidateGroup& group,
                                                   NormalMapConvention normal_convention) {
    // In Doom 3, _h is a bump map that is added to the _local normal map, not the corresponding height map.
    const bool has_local =
        std::ranges::any_of(group.candidates, [](const auto& other) { return other.name.keyword == "local"; });
    std::vector<const Candidate*> best;
    for (const Candidate& candidate : group.candidates) {
        const bool is_extra_bump = has_local && (candidate.name.keyword == "h" || candidate.name.keyword == "bmp");
        if (candidate.name.find_use(slot) != nullptr && !is_extra_bump) best.push_back(&candidate);
    }
    keep_highest_scoring(best, [&](const Candidate& candidate) {
        const MapName& name = candidate.name;
        return std::tuple(name.find_use(slot)->rank, -name.rank_penalty,
                          name.normal_convention ? (name.normal_convention == normal_convention ? 1 : -1) : 0);
    });
    keep_highest_scoring(best, [&](const Candidate& candidate) { return get_quality_score(candidate.file, slot); });
    return best;
}

}  // namespace

MaterialSource select_maps(const CandidateGroup& group, const FindOptions& options) {
    MaterialSource material;
    for (std::size_t i = 0; i < enum_names<TextureSlot>.size(); ++i) {
        const auto slot = static_cast<TextureSlot>(i);
        if (const auto override_entry = options.overrides.find(slot); override_entry != options.overrides.end()) {
            if (!override_entry->second.file.path.empty()) material.maps.insert(*override_entry);
            continue;
        }
        const std::vector<const Candidate*> best = find_best_candidates(slot, group, options.normal_convention);
        if (best.empty()) continue;
        const MapUse& use = *best[0]->name.find_use(slot);
        material.maps[slot] = {best[0]->file, use.channel, use.inverted};
        const auto tied_candidate = std::find_if_not(best.begin() + 1, best.end(), [&](const Candidate* other) {
            return is_duplicate(other->file, best[0]->file);
        });
        if (tied_candidate == best.end()) continue;
        material.errors.push_back(std::format("{0} and {1} are equal candidates for the {2} map; choose one with --{2}",
                                              best[0]->file.get_display_path().string(),
                                              (*tied_candidate)->file.get_display_path().string(), to_string(slot)));
    }
    return material;
}

}  // namespace relief
