#include "material/surface.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <utility>

#include "base/parallel.hpp"
#include "heightfield/normal_image.hpp"
#include "heightfield/preconditions.hpp"
#include "image/components.hpp"
#include "material/height_file.hpp"
#include "material/map_names.hpp"

namespace relief {
namespace {

/// Used if there is no normal map to estimate the depth from.
constexpr float fallback_depth = 0.05F;

struct AnalyzedNormals {
    bool was_packed = false;
    NormalMap map;
    NormalMapAnalysis analysis;

    explicit AnalyzedNormals(const Image& image)
        : map(decode_normal_map(image, &was_packed)), analysis(analyze_normal_map(map)) {}
    [[nodiscard]] bool has_relief() const { return analysis.type == NormalMapType::tangent_space; }

    [[nodiscard]] std::optional<Image> get_unpacked_image(ComponentType source) const {
        if (!was_packed) return std::nullopt;
        return convert_image(to_image(map), 3, std::min(source, ComponentType::u16));
    }
};

/// Float heights may be in any unit, so their range is mapped to the full 16-bit range.
HeightMap extract_scaled_heights(const Image& image, Channel channel, const std::filesystem::path& name) {
    check_map_size(image);
    check_channel(image, channel, name);
    if (image.component_type != ComponentType::f32) return extract_channel<std::uint16_t>(image, channel);
    Array2D<float> values = extract_channel<float>(image, channel);
    if (!std::ranges::all_of(values.texels, [](float value) { return std::isfinite(value); })) {
        throw Error(name, "contains NaN or infinite heights");
    }
    const auto [min_value, max_value] = std::ranges::minmax(values.texels);
    HeightMap heights(values.width, values.height);
    std::ranges::transform(values.texels, heights.texels.begin(), [&](double value) {
        return convert_component<std::uint16_t>(
            static_cast<float>(max_value > min_value ? (value - min_value) / (double{max_value} - min_value) : value));
    });
    return heights;
}

/// Normalized heights from a source image, before inversion is detected.
struct SourceHeights {
    HeightMap map;
    bool is_constant = false;
    bool is_quantized = false;
    bool is_depth = false;

    SourceHeights(const Image& image, Channel channel, const std::filesystem::path& name, int max_dimension) {
        const ImageInfo size = fit_extent(image, max_dimension);
        map = resize_heights(extract_scaled_heights(image, channel, name), size, WrapMode::clamp);
        is_constant = normalize_heights(map) == 0;
        is_quantized = image.component_type == ComponentType::u8 && size == image;
    }
};

/// Fallback if the normals alone are ambiguous: the correct convention correlates better with the heights, and needs
/// no inversion.
std::optional<NormalMapConvention> detect_convention_from_heights(const SourceHeights& heights,
                                                                  const AnalyzedNormals& normals) {
    constexpr float min_score_margin = 0.2F;
    const auto get_score = [&](NormalMapConvention normal_convention) {
        const HeightFit fit = fit_heights(heights.map, normals.map, normal_convention);
        return fit.is_consistent ? fit.correlation * (fit.inverted == heights.is_depth ? 1 : 0.5F) : 0;
    };
    const float score_difference = get_score(NormalMapConvention::opengl) - get_score(NormalMapConvention::directx);
    if (std::abs(score_difference) < min_score_margin) return std::nullopt;
    return score_difference > 0 ? NormalMapConvention::opengl : NormalMapConvention::directx;
}

std::pair<NormalMapConvention, DetectionSource> select_convention(const AnalyzedNormals& normals,
                                                                  const std::filesystem::path& name,
                                                                  const SourceHeights* heights,
                                                                  const SurfaceOptions& options) {
    if (options.normal_convention) return {*options.normal_convention, DetectionSource::option};
    if (normals.analysis.is_convention_confident())
        return {normals.analysis.normal_convention, DetectionSource::pixels};
    if (const std::optional<NormalMapConvention> name_convention = parse_map_name(name).normal_convention)
        return {*name_convention, DetectionSource::name};
    if (heights != nullptr && !heights->is_constant) {
        if (const std::optional<NormalMapConvention> fitted_convention =
                detect_convention_from_heights(*heights, normals))
            return {*fitted_convention, DetectionSource::pixels};
    }
    if (options.fallback_convention) return {*options.fallback_convention, DetectionSource::batch};
    return {NormalMapConvention::opengl, DetectionSource::assumed};
}

/// Detects the parameters in order; each step depends on the results of the earlier ones.
class SurfaceDetector {
public:
    SurfaceDetector(const SurfaceMaps& maps, const SurfaceOptions& options, const Progress& progress)
        : maps_(maps), options_(options), progress_(progress) {}

    DetectedSurface detect() {
        read_maps();
        if (normals_) detect_convention();
        if (heights_ && normals_ && normals_->has_relief() && !heights_->is_constant) {
            fit_ = fit_heights(heights_->map, normals_->map, surface_.normal_convention);
        }
        if (heights_ && !are_heights_usable()) heights_.reset();
        if (heights_) {
            use_heights();
        } else {
            integrate_normals();
        }
        if (options_.depth)
            std::tie(surface_.depth, surface_.depth_source) = std::pair(*options_.depth, DetectionSource::option);
        return std::move(surface_);
    }

private:
    void read_maps() {
        progress_.update("reading heights", 0);
        const bool uses_alpha = maps_.height == nullptr && maps_.normal->has_alpha();
        const auto read_heights = [&] {
            if (uses_alpha) heights_.emplace(*maps_.normal, Channel::a, maps_.normal_name, options_.cone_size);
            if (maps_.height == nullptr) return;
            heights_.emplace(*maps_.height, maps_.height_channel, maps_.height_name, options_.cone_size);
            heights_->is_depth = maps_.height_is_depth;
        };
        const auto read_normals = [&] {
            if (maps_.normal == nullptr) return;
            check_tangent_space(normals_.emplace(*maps_.normal).analysis, maps_.normal_name);
            surface_.unpacked_normal = normals_->get_unpacked_image(maps_.normal->component_type);
        };
        parallel_invoke({read_heights, read_normals});
        surface_.height_source = uses_alpha ? HeightSource::normal_alpha : HeightSource::height_map;
        progress_.update("reading heights", 0.5F);
    }

    void detect_convention() {
        std::tie(surface_.normal_convention, surface_.convention_source) =
            select_convention(*normals_, maps_.normal_name, heights_ ? &*heights_ : nullptr, options_);
        if (surface_.convention_source == DetectionSource::assumed && normals_->has_relief())
            surface_.warnings.emplace_back(ambiguous_convention_warning);
    }

    /// Alpha often contains gloss, and material editors export a constant height map if none was authored.
    bool are_heights_usable() {
        if (surface_.height_source == HeightSource::normal_alpha) {
            const MapName name = parse_map_name(maps_.normal_name);
            const bool name_declares_height = name.keyword == "nh" || name.keyword.ends_with("height");
            if (!name_declares_height) return fit_.is_height_correlated();
            return fit_.is_consistent || (!normals_->has_relief() && !heights_->is_constant);
        }
        if (!heights_->is_constant || options_.depth || !normals_ || !normals_->has_relief()) return true;
        surface_.warnings.emplace_back("the height map is constant, so the normals were used");
        return false;
    }

    void select_wrap_modes(const auto& detect_from_texels) {
        surface_.edge = options_.edge ? options_.edge->to_wrap_or_clamp() : detect_from_texels();
        surface_.edge_source = options_.edge ? DetectionSource::option : DetectionSource::pixels;
    }

    void use_heights() {
        HeightMap& heights = surface_.heights = std::move(heights_->map);
        select_wrap_modes([&] { return detect_wrap_modes(heights); });
        surface_.inverted = options_.invert.value_or(fit_.is_consistent ? fit_.inverted : heights_->is_depth);
        const DetectionSource fallback_source = heights_->is_depth ? DetectionSource::name : DetectionSource::assumed;
        surface_.invert_source = options_.invert ? DetectionSource::option
                                                 : (fit_.is_consistent ? DetectionSource::pixels : fallback_source);
        if (surface_.inverted) invert_heights(heights);

        surface_.depth = fit_.is_consistent ? fit_.depth : (heights_->is_constant ? 0 : fallback_depth);
        surface_.depth_source =
            fit_.is_consistent || heights_->is_constant ? DetectionSource::pixels : DetectionSource::assumed;
        if (heights_->is_constant) {
            surface_.warnings.emplace_back("the height map is constant");
        } else if (normals_ && normals_->has_relief() && !fit_.is_consistent) {
            surface_.warnings.emplace_back("the height map does not match the normal map");
        }
        if (heights_->is_quantized && fit_.is_consistent && fit_.inverted == surface_.inverted) {
            add_fine_detail(heights, normals_->map, {surface_.normal_convention, surface_.edge}, progress_);
            normalize_heights(heights);
        }
    }

    void integrate_normals() {
        select_wrap_modes([&] { return normals_->analysis.edge; });
        HeightField height_field =
            integrate_normal_map(normals_->map, {surface_.normal_convention, surface_.edge}, progress_);
        const ImageInfo size = fit_extent(*maps_.normal, options_.cone_size);
        surface_.height_source = HeightSource::normals;
        surface_.heights = resize_heights(std::move(height_field.heights), size, surface_.edge);
        surface_.depth = height_field.depth * (size == *maps_.normal ? 1 : normalize_heights(surface_.heights));
        surface_.depth_source = DetectionSource::pixels;
        surface_.inverted = options_.invert.value_or(false);
        surface_.invert_source = options_.invert ? DetectionSource::option : DetectionSource::pixels;
        if (surface_.inverted && normals_->has_relief()) invert_heights(surface_.heights);
        if (!normals_->has_relief()) surface_.warnings.emplace_back("the normal map is flat");
    }

    const SurfaceMaps& maps_;
    const SurfaceOptions& options_;
    const Progress& progress_;
    std::optional<AnalyzedNormals> normals_;
    std::optional<SourceHeights> heights_;
    HeightFit fit_;
    DetectedSurface surface_;
};

}  // namespace

void validate_options(const SurfaceOptions& options) {
    if (options.cone_size < 1) throw Error(std::format("the size limit must be at least 1, not {}", options.cone_size));
    const float depth = options.depth.value_or(0);
    if (std::isnan(depth) || depth < 0 || depth > max_depth)
        throw Error(std::format("depth must be a number from 0 to {}, not {}", max_depth, depth));
}

SurfaceOptions get_surface_options(const BakeOptions& options) {
    SurfaceOptions surface = options.surface;
    surface.cone_size = std::min(surface.cone_size, options.max_size);
    return surface;
}

DetectedSurface detect_surface(const SurfaceMaps& maps, const SurfaceOptions& options, const Progress& progress) {
    if (maps.normal == nullptr && maps.height == nullptr) throw Error("a surface needs a height map or a normal map");
    validate_options(options);
    return SurfaceDetector(maps, options, progress).detect();
}

std::optional<Image> to_opengl_convention(const Image& normal, std::optional<Image> unpacked,
                                          NormalMapConvention normal_convention) {
    if (normal_convention == NormalMapConvention::opengl) return unpacked;
    Image image = unpacked ? std::move(*unpacked) : convert_image(normal, 3, normal.component_type);
    visit_component_type(image.component_type, [&]<typename T>(T) {
        for (T *texel = image.row<T>(0), *end = image.row<T>(image.height); texel != end; texel += 3) {
            const bool is_empty = texel[0] == 0 && texel[1] == 0 && texel[2] == 0;
            if (!is_empty) texel[1] = unorm_max<T> - texel[1];
        }
    });
    return image;
}

BakedSurface bake_surface(const SurfaceMaps& maps, const SurfaceOptions& options, const Progress& progress) {
    DetectedSurface detected = detect_surface(maps, options, progress);
    const ConeOptions cone_options{options.kind, detected.edge};
    ConeCodes cones = find_cones(detected.heights, cone_options, progress);
    BakedSurface baked{detected, {std::move(detected.heights), std::move(cones), cone_options}};
    if (maps.normal != nullptr)
        baked.corrected_normal =
            to_opengl_convention(*maps.normal, std::move(detected.unpacked_normal), detected.normal_convention);
    return baked;
}

FoundHeights height_from_normal_map(Image normal, const std::filesystem::path& name,
                                    std::optional<NormalMapConvention> normal_convention,
                                    std::optional<WrapModes> wrap_modes, const Progress& progress) {
    const AnalyzedNormals normals(std::exchange(normal, {}));
    check_tangent_space(normals.analysis, name);
    const HeightOptions options{
        select_convention(normals, name, nullptr, {.normal_convention = normal_convention}).first,
        wrap_modes.value_or(normals.analysis.edge)};
    return {integrate_normal_map(normals.map, options, progress), options, normals.analysis.convention_confidence};
}

std::optional<Image> correct_normal_map(const Image& normal, const std::filesystem::path& name,
                                        std::optional<NormalMapConvention> normal_convention) {
    const AnalyzedNormals normals(normal);
    return to_opengl_convention(
        normal, normals.get_unpacked_image(normal.component_type),
        select_convention(normals, name, nullptr, {.normal_convention = normal_convention}).first);
}

}  // namespace relief
