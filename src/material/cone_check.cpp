#include "material/cone_check.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "base/files.hpp"
#include "heightfield/cone_filter.hpp"
#include "material/cone_file.hpp"

namespace relief {
namespace {

ConeErrors compare_with_exact(const ConeMap& map, const Progress& progress) {
    ConeOptions lenient_options = map.options;
    // Cancels the search's rounding margin, so that exact cones from another baker pass.
    lenient_options.max_height_value *= 1.00001F;
    const ConeCodes exact = find_cones(map.heights, lenient_options, progress);
    Array2D<std::int64_t> joint_histogram(256, 256);
    for (std::size_t i = 0; i < exact.texels.size(); ++i) ++joint_histogram(map.cones.texels[i], exact.texels[i]);
    ConeErrors errors;
    for (int expected = 1; expected < 256; ++expected) {
        for (int stored = 0; stored < 256; ++stored) {
            const double fraction =
                static_cast<double>(joint_histogram(stored, expected)) / static_cast<double>(exact.texels.size());
            if (fraction == 0) continue;
            if (stored > expected) errors.too_wide_fraction += fraction;
            if (stored + 2 <= expected) errors.too_narrow_fraction += fraction;
            errors.max_relative_ratio =
                std::max(errors.max_relative_ratio, std::pow(static_cast<double>(stored) / expected, 2));
            errors.mean_abs_error += fraction * std::abs(stored - expected);
        }
    }
    return errors;
}

/// The baker's 3 x 3 minimum filter makes the ratios invariant under a morphological closing (3 x 3 maximum, then
/// minimum). A monotonic per-texel change preserves that invariance; spatial filtering does not.
bool was_filtered(const ConeMap& map) {
    ConeCodes dilated = map.cones;
    ConeCodes closed = map.cones;
    apply_max_filter(map.cones, map.options.edge, dilated);
    apply_min_filter(dilated, map.options.edge, closed);
    std::size_t changed_count = 0;
    for (std::size_t i = 0; i < closed.texels.size(); ++i)
        changed_count += closed.texels[i] != map.cones.texels[i] ? 1 : 0;
    return changed_count > closed.texels.size() / 200;
}

/// Lossy codecs leak into the constant blue channel, or leave discontinuities at the borders of 4 or 8-texel blocks.
bool has_compression_artifacts(const Image& image, const ConeMap& map) {
    const Array2D<std::uint8_t> blue = extract_channel<std::uint8_t>(image, Channel::b);
    if (std::ranges::min(blue.texels) != std::ranges::max(blue.texels)) return true;
    std::array<double, 4> difference_by_phase{};
    // The square root keeps a few large discontinuities from outweighing the many small differences.
    const auto get_difference = [&](int x, int y, int from_x, int from_y) {
        return std::sqrt(std::abs(map.cones(x, y) - map.cones(from_x, from_y)) +
                         std::abs(map.heights(x, y) - map.heights(from_x, from_y)) / 257.0);
    };
    for (int y = 4; y < map.cones.height / 4 * 4; ++y) {
        for (int x = 4; x < map.cones.width / 4 * 4; ++x) {
            difference_by_phase[x % 4] += get_difference(x, y, x - 1, y);
            difference_by_phase[y % 4] += get_difference(x, y, x, y - 1);
        }
    }
    // 2x upscaling makes every other difference small, so compare the block border with the block center.
    if (difference_by_phase[0] > 1.05 * difference_by_phase[2]) return true;
    // Block compression leaves at most 8 distinct values per block.
    std::size_t max_distinct_values = 0;
    for (int top = 0; top + 4 <= image.height; top += 4) {
        for (int left = 0; left + 4 <= image.width; left += 4) {
            std::array<std::uint16_t, 16> values{};
            for (int i = 0; i < 16; ++i) values[i] = map.heights(left + i % 4, top + i / 4);
            std::ranges::sort(values);
            max_distinct_values = std::max(max_distinct_values, values.size() - std::ranges::unique(values).size());
            if (max_distinct_values > 8) return false;
        }
    }
    return max_distinct_values > 0;
}

/// Relief writes 8-bit cone ratios even in a 16-bit file, so each value is a multiple of 257.
bool has_fractional_ratios(const Image& image) {
    return image.component_type == ComponentType::u16 &&
           std::ranges::any_of(extract_channel<std::uint16_t>(image, Channel::g).texels,
                               [](int g) { return g % 257 != 0; });
}

/// Nearest-neighbor upscaling duplicates at least every other column.
bool has_repeated_columns(const ConeMap& map) {
    int repeated_count = 0;
    for (int x = 1; x < map.heights.width; ++x) {
        int y = 0;
        while (y < map.heights.height && map.heights(x, y) == map.heights(x - 1, y)) ++y;
        repeated_count += y == map.heights.height ? 1 : 0;
    }
    return 2 * repeated_count >= map.heights.width;
}

/// Whether decoding or encoding sRGB reduces the mean error to under a third.
bool has_gamma_error(const ConeMap& map, const ConeErrors& errors, const Progress& progress) {
    if (errors.mean_abs_error < 2) return false;
    for (const auto curve : {linear_from_srgb, srgb_from_linear}) {
        const auto apply_curve = [&](auto& array, float max_value) {
            std::vector<std::uint16_t> table(static_cast<int>(max_value) + 1);
            for (std::size_t i = 0; i < table.size(); ++i) table[i] = std::lrint(max_value * curve(i / max_value));
            for (auto& texel : array.texels) texel = table[texel];
        };
        ConeMap corrected = map;
        apply_curve(corrected.cones, 255);
        if (compare_with_exact(corrected, progress).mean_abs_error < errors.mean_abs_error / 3) return true;
        apply_curve(corrected.heights, map.options.max_height_value);
        if (compare_with_exact(corrected, progress).mean_abs_error < errors.mean_abs_error / 3) return true;
    }
    return false;
}

std::optional<ConeOptions> find_matching_options(ConeMap map, const Progress& progress) {
    for (const ConeKind kind : {ConeKind::relaxed, ConeKind::conservative}) {
        for (const WrapMode mode_u : {WrapMode::wrap, WrapMode::clamp}) {
            for (const WrapMode mode_v : {WrapMode::wrap, WrapMode::clamp}) {
                map.options = {kind, {mode_u, mode_v}, map.options.max_height_value};
                const ConeErrors errors = compare_with_exact(map, progress);
                if (errors.too_wide_fraction == 0 && errors.too_narrow_fraction == 0) return map.options;
            }
        }
    }
    return std::nullopt;
}

ProbableCause diagnose(const Image& image, const ConeMapMetadata& metadata, const ConeMap& map,
                       ConeValidationResult& result, const Progress& progress) {
    // Cones that are only too narrow are safe, unless a gamma curve was applied to the heights as well.
    if (result.errors.too_wide_fraction == 0)
        return has_gamma_error(map, result.errors, progress) ? ProbableCause::gamma : ProbableCause::none;
    if (metadata.size && *metadata.size != std::format("{}x{}", image.width, image.height))
        return ProbableCause::resizing;
    if (const auto matching = find_matching_options(map, progress)) {
        result.matching_options = *matching;
        return ProbableCause::options;
    }
    if (was_filtered(map))
        return has_compression_artifacts(image, map) ? ProbableCause::compression : ProbableCause::resizing;
    if (has_gamma_error(map, result.errors, progress)) return ProbableCause::gamma;
    if (has_repeated_columns(map) || has_fractional_ratios(image)) return ProbableCause::resizing;
    return image.component_type == ComponentType::u8 ? ProbableCause::precision : ProbableCause::unknown;
}

}  // namespace

ConeValidationResult check_cone_file(const std::filesystem::path& path, std::optional<ConeKind> kind,
                                     std::optional<WrapModes> wrap_modes, const Progress& progress) {
    const std::vector<Image> levels = decode_mips(read_file(path), path);
    const ConeMapMetadata metadata = parse_cone_metadata(levels.front(), path);
    ConeValidationResult result{.options = {kind.value_or(metadata.kind.value_or(ConeKind::relaxed)),
                                            wrap_modes.value_or(metadata.edge.value_or(WrapModes()))},
                                .level_count = static_cast<int>(levels.size())};
    const ConeMap base_level = image_to_cone_map(levels.front(), result.options, path);
    result.errors = compare_with_exact(base_level, progress);
    result.probable_cause = diagnose(levels.front(), metadata, base_level, result, progress);
    for (int level = 1; level < result.level_count && result.is_valid(); ++level) {
        const ConeErrors errors = compare_with_exact(image_to_cone_map(levels[level], result.options, path), progress);
        if (errors.too_wide_fraction == 0) continue;
        result.invalid_level = level;
        result.errors = errors;
        result.probable_cause = ProbableCause::mips;
    }
    return result;
}

}  // namespace relief
