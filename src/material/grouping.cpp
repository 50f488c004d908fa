#include "material/grouping.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/parallel.hpp"
#include "heightfield/normal_image.hpp"

namespace relief {
namespace {

/// Point samples the image down to at most 64 x 64. Filtering would shorten the normals.
Image point_sample_image(const Image& image) {
    constexpr int max_size = 64;
    Image copy(std::min(image.width, max_size), std::min(image.height, max_size), image.channels, image.component_type);
    const std::size_t texel_bytes = image.channels * get_component_size(image.component_type);
    for (int y = 0; y < copy.height; ++y) {
        const std::uint8_t* row = image.row(y * image.height / copy.height);
        for (int x = 0; x < copy.width; ++x) {
            std::copy_n(row + x * image.width / copy.width * texel_bytes, texel_bytes, copy.row(y) + x * texel_bytes);
        }
    }
    return copy;
}

bool is_grayscale(const Image& image) {
    constexpr float tolerance = 0.02F;  // JPEG and block compression slightly tint a grayscale image
    for (int i = 0; image.channels >= 3 && i < image.width * image.height; ++i) {
        const auto get_channel = [&](int channel) { return image.at(i % image.width, i / image.width, channel); };
        if (std::abs(get_channel(0) - get_channel(1)) > tolerance ||
            std::abs(get_channel(0) - get_channel(2)) > tolerance)
            return false;
    }
    return true;
}

/// The mean of tangent-space normals is near +Z, which excludes color maps whose texels happen to have unit length.
bool has_mean_near_z(const NormalMap& normals) {
    double x = 0;
    double y = 0;
    double count = 0;
    for (const Normal normal : normals.texels) {
        if (normal == Normal{0, 0, 0}) continue;
        x += normal.x / 32768.0 - 1;
        y += normal.y / 32768.0 - 1;
        ++count;
    }
    return std::hypot(x, y) < 0.25 * count;
}

std::set<std::string> find_assets_with_relief(const std::vector<Candidate>& candidates) {
    std::set<std::string> assets;
    for (const Candidate& candidate : candidates) {
        if (candidate.name.has_relief_source()) assets.insert(candidate.name.asset);
    }
    return assets;
}

/// Classifies names without a slot keyword: "wall.dds" next to "wall_n.dds" is the color map, whereas "Bricks076C.png"
/// next to "Bricks076C_1K_Normal.png" is a preview.
void classify_bare_names(std::vector<Candidate>& candidates) {
    std::map<std::string, bool> has_size;
    for (const Candidate& candidate : candidates) {
        if (candidate.name.has_relief_source()) has_size[candidate.name.asset] = candidate.name.has_size;
    }
    for (Candidate& candidate : candidates) {
        MapName& name = candidate.name;
        const auto asset_entry = has_size.find(name.normalized_stem);
        if (asset_entry == has_size.end() || name.normalized_stem == name.variant) continue;
        name = {.asset = name.normalized_stem,
                .label = candidate.file.get_display_path().stem().string(),
                .keyword = "bare",
                .has_size = name.has_size};
        if (asset_entry->second == name.has_size) name.uses = {{TextureSlot::color, 0}};
    }
}

/// Classifies by content the files that match no material by name, and bump maps, many games' term for normal maps.
void find_unnamed_normals(std::vector<Candidate>& candidates, const Progress& progress) {
    const std::set<std::string> assets = find_assets_with_relief(candidates);
    std::set<std::string> with_normals;
    for (const Candidate& candidate : candidates) {
        if (candidate.name.find_use(TextureSlot::normal) != nullptr) with_normals.insert(candidate.name.asset);
    }
    parallel_each(static_cast<int>(candidates.size()), [&](int index) {
        Candidate& candidate = candidates[index];
        MapName& name = candidate.name;
        const bool is_bump = name.keyword == "bump" && !with_normals.contains(name.asset);
        const bool is_unmatched =
            !assets.contains(name.asset) && (name.keyword.empty() || (name.keyword_is_ambiguous && !name.uses.empty()));
        if (!is_bump && !is_unmatched) return;
        progress.update("classifying images", static_cast<float>(index) / std::ssize(candidates));
        const ImageClass image_class = classify_image(candidate.file);
        if (is_bump &&
            (image_class == ImageClass::tangent_space_normals || image_class == ImageClass::object_space_normals))
            name.uses = {{TextureSlot::normal}};
        // If no file name identifies a material, keep an unreadable file so that baking reports it. Ignore files
        // classified as object-space normal maps, since many screenshots are.
        const bool is_failure = image_class == ImageClass::unreadable && assets.empty();
        if (is_unmatched && (image_class == ImageClass::tangent_space_normals || is_failure))
            candidate = make_candidate(candidate.file, TextureSlot::normal);
    });
}

void merge_group(CandidateGroup& group, const CandidateGroup& other) {
    group.candidates.insert(group.candidates.end(), other.candidates.begin(), other.candidates.end());
}

/// "normal_01" and "normal_02" are two materials; "normal" and "normal_old" are competing candidates in one.
std::vector<CandidateGroup> split_variants(std::map<std::string, CandidateGroup> variants) {
    const auto relief_variant_count =
        std::ranges::count_if(variants, [](const auto& entry) { return entry.second.has_relief_source(); });
    const bool has_default_variant = variants.contains("");
    CandidateGroup shared{variants.begin()->second.label};
    std::vector<CandidateGroup> groups;
    for (auto& [variant, group] : variants) {
        const bool is_complete = group.has_slot(TextureSlot::color) ||
                                 (group.has_slot(TextureSlot::normal) && group.has_slot(TextureSlot::height));
        if (variant.empty() || relief_variant_count < 2 || !group.has_relief_source() ||
            (has_default_variant && !is_complete)) {
            merge_group(shared, group);
            continue;
        }
        group.label += group.label.empty() ? variant : "_" + variant;
        groups.push_back(std::move(group));
    }
    groups.push_back(std::move(shared));
    return groups;
}

/// Merges a normal map and a height map with different names, if they are the directory's only two groups and one of
/// them has no asset name.
void merge_normal_and_height(std::vector<CandidateGroup>& groups) {
    if (groups.size() != 2 || (!groups[0].label.empty() && !groups[1].label.empty())) return;
    if (groups[0].has_slot(TextureSlot::normal) == groups[1].has_slot(TextureSlot::normal)) return;
    if (groups[0].has_slot(TextureSlot::height) == groups[1].has_slot(TextureSlot::height)) return;
    merge_group(groups[1], groups[0]);
    groups.erase(groups.begin());
}

}  // namespace

bool CandidateGroup::has_slot(TextureSlot slot) const {
    return std::ranges::any_of(candidates, [&](const Candidate& candidate) { return candidate.name.find_use(slot); });
}

ImageClass classify_image(const SourceFile& file) try {
    const Image sampled = point_sample_image(decode_image(file.read(), file.get_display_path()));
    if (is_grayscale(sampled)) return ImageClass::grayscale;
    const NormalMap normals = decode_normal_map(sampled);
    const NormalMapType type = analyze_normal_map(normals).type;
    if (type == NormalMapType::object_space) return ImageClass::object_space_normals;
    return type != NormalMapType::not_normals && has_mean_near_z(normals) ? ImageClass::tangent_space_normals
                                                                          : ImageClass::other;
} catch (const Error&) {
    return ImageClass::unreadable;
}

Candidate make_candidate(const SourceFile& file, TextureSlot slot) {
    const std::string stem = file.get_display_path().stem().string();
    return {file, {.asset = stem, .label = stem, .uses = {{slot}}}};
}

std::vector<CandidateGroup> group_files(const std::vector<SourceFile>& files, const Progress& progress) {
    std::vector<Candidate> candidates;
    candidates.reserve(files.size());
    for (const SourceFile& file : files) {
        // Anything else is an unreadable ZIP archive or directory, which baking will report.
        const bool is_image = has_image_extension(file.get_display_path());
        candidates.push_back(is_image ? Candidate{file, parse_map_name(file.get_display_path())}
                                      : make_candidate(file, TextureSlot::normal));
    }
    classify_bare_names(candidates);
    find_unnamed_normals(candidates, progress);

    std::map<std::string, std::map<std::string, CandidateGroup>> assets;
    for (const Candidate& candidate : candidates) {
        if (candidate.name.uses.empty()) continue;
        CandidateGroup& group = assets[candidate.name.asset][candidate.name.variant];
        if (group.candidates.empty()) group.label = candidate.name.label;
        group.candidates.push_back(candidate);
    }
    std::vector<CandidateGroup> groups;
    std::vector<CandidateGroup> unmatched_groups;
    for (auto& [asset, variants] : assets) {
        for (CandidateGroup& group : split_variants(std::move(variants))) {
            if (!group.candidates.empty())
                (group.has_relief_source() ? groups : unmatched_groups).push_back(std::move(group));
        }
    }
    merge_normal_and_height(groups);
    if (groups.empty()) groups.emplace_back();
    if (groups.size() > 1) return groups;

    // A directory's only material fills its empty slots from files with other asset names.
    const bool has_relief_source = groups.front().has_relief_source();
    std::set<TextureSlot> filled_slots;
    for (const Candidate& candidate : groups.front().candidates) {
        for (const MapUse& use : candidate.name.uses) filled_slots.insert(use.slot);
    }
    for (const CandidateGroup& unmatched : unmatched_groups) {
        const auto is_new = [&](const MapUse& use) { return !filled_slots.contains(use.slot); };
        const auto fills_empty_slots = [&](const Candidate& candidate) {
            return std::ranges::all_of(candidate.name.uses, is_new);
        };
        if (unmatched_groups.size() == 1 || unmatched.label.empty() || !has_relief_source) {
            if (std::ranges::all_of(unmatched.candidates, fills_empty_slots)) merge_group(groups.front(), unmatched);
        }
    }
    return groups;
}

}  // namespace relief
