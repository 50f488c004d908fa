// Generates the demo's paving as a height field, and outputs only its color and normal maps. The constants are tuned
// visually. Lengths are fractions of the tile.
#include "apps/demo/stone.hpp"

#include <algorithm>
#include <cmath>

#include <glm/common.hpp>

#include "apps/demo/stone_layout.hpp"
#include "heightfield/normal_image.hpp"
#include "heightfield/resize_array.hpp"
#include "heightfield/rows.hpp"

namespace relief {
namespace {

using glm::mix;
using glm::smoothstep;
using glm::vec2;
using glm::vec3;

/// Tiling fractal value noise in about [−1, 1], with octaves from `cell_count` cells per tile down to single texels.
class Noise {
public:
    Noise(int size, int cell_count, float persistence, unsigned seed) : values_(cell_count, cell_count) {
        Random random(seed);
        for (float amplitude = 1;; amplitude *= persistence) {
            for (float& value : values_.texels) value += random.uniform(-amplitude, amplitude);
            if (values_.width >= size) break;
            values_ = resize_array(values_, 2 * values_.width, 2 * values_.width, WrapMode::wrap);
        }
    }

    [[nodiscard]] float sample(glm::ivec2 texel) const {
        return values_(texel.x & (values_.width - 1), texel.y & (values_.width - 1));
    }

private:
    Array2D<float> values_;
};

struct NoiseSet {
    std::optional<Noise> low_frequency;
    std::optional<Noise> mid_frequency;
    std::optional<Noise> high_frequency;

    explicit NoiseSet(int size) {
        parallel_invoke({[&] { low_frequency.emplace(size, 8, 0.42F, 11); },
                         [&] { mid_frequency.emplace(size, 16, 0.6F, 12); },
                         [&] { high_frequency.emplace(size, std::min(size, 128), 0.8F, 13); }});
    }
};

/// Polynomial smooth minimum, blending over about `width`.
float smooth_min(float a, float b, float width) {
    const float overlap = std::max(width - std::abs(a - b), 0.0F) / width;
    return std::min(a, b) - overlap * overlap * width / 4;
}

float evaluate_smooth_min(const std::vector<LinearFunction>& functions, vec2 offset, float smoothing) {
    float value = 1;
    for (const LinearFunction& function : functions) value = smooth_min(value, function.evaluate(offset), smoothing);
    return value;
}

/// The topmost surface at one texel.
struct SurfaceSample {
    float height = 0;
    const Cobble* cobble = nullptr;
    float layer = 0;  ///< index of the visible stratum of the stone
};

class PavingGenerator {
public:
    explicit PavingGenerator(int size) : size_(size), noise_(size), cobbles_(generate_cobbles()) {}

    [[nodiscard]] std::vector<SurfaceSample> generate_row(int y) const {
        std::vector<SurfaceSample> row(size_);
        for (int x = 0; x < size_; ++x) row[x].height = get_soil_height({x, y});
        for (const Cobble& cobble : cobbles_) {
            const float bounding_radius = cobble.bounding_radius + (cobble.flakiness > 0 ? warp : 0);
            const float offset_y = static_cast<float>(y) / size_ - cobble.center.y;
            const float wrapped_offset_y =
                offset_y - static_cast<float>(offset_y > 0.5F) + static_cast<float>(offset_y < -0.5F);
            if (std::abs(wrapped_offset_y) >= bounding_radius) continue;
            const float half_chord = std::sqrt(bounding_radius * bounding_radius - wrapped_offset_y * wrapped_offset_y);
            for (int x = (cobble.center.x - half_chord) * size_; x <= (cobble.center.x + half_chord) * size_; ++x) {
                const vec2 offset(static_cast<float>(x) / size_ - cobble.center.x, wrapped_offset_y);
                add_cobble(row[x & (size_ - 1)], cobble, offset, {x, y});
            }
        }
        return row;
    }

    /// Returns linear RGB.
    [[nodiscard]] vec3 compute_color(const SurfaceSample& surface, glm::ivec2 texel) const {
        const float speckle = noise_.high_frequency->sample(texel + get_noise_offset(0.3F));
        const float height_above_soil = surface.height - get_soil_height(texel);
        vec3 color = vec3(0.105, 0.08, 0.055) * (1 + 0.55F * speckle);
        if (surface.cobble != nullptr) {
            const float dirt = 1 - smoothstep(0.0F, 0.35F * surface.cobble->radius, height_above_soil);
            color = mix(get_rock_color(surface, texel), color, 0.7F * dirt);
        }
        const float cover =
            get_moss_coverage(texel) * (1 - smoothstep(0.0F, 0.012F, height_above_soil + 0.005F * speckle));
        const vec3 green = mix(vec3(0.035, 0.06, 0.014), vec3(0.17, 0.2, 0.04),
                               smoothstep(-1.0F, 1.2F, noise_.high_frequency->sample(texel)));
        return mix(color, green, cover);
    }

private:
    /// Amplitude of the domain warp that bends the stones' straight edges.
    static constexpr float warp = 0.015F;

    [[nodiscard]] glm::ivec2 get_noise_offset(float fraction) const {
        return vec2(fraction, 2.3F * fraction) * static_cast<float>(size_);
    }

    [[nodiscard]] float get_moss_coverage(glm::ivec2 texel) const {
        return smoothstep(
            -0.05F, 0.45F,
            noise_.low_frequency->sample(texel + get_noise_offset(0.7F)) + 0.35F * noise_.mid_frequency->sample(texel));
    }

    [[nodiscard]] float get_soil_height(glm::ivec2 texel) const {
        const float tufts = get_moss_coverage(texel);
        return 0.003F + 0.002F * noise_.mid_frequency->sample(texel) + 0.004F * tufts +
               (0.0005F + 0.0007F * tufts) * noise_.high_frequency->sample(texel);
    }

    void add_cobble(SurfaceSample& surface, const Cobble& cobble, vec2 offset, glm::ivec2 texel) const {
        if (cobble.facets.front().constant + 0.1F * cobble.bounding_radius < surface.height) return;
        if (cobble.flakiness > 0)
            offset += warp * vec2(noise_.low_frequency->sample(texel),
                                  noise_.low_frequency->sample(texel + get_noise_offset(0.4F)));
        if (std::ranges::any_of(cobble.outline, [&](const LinearFunction& edge) { return edge.evaluate(offset) < 0; }))
            return;
        texel += glm::ivec2(cobble.noise_offset * static_cast<float>(size_));
        const float rocky = noise_.mid_frequency->sample(texel);
        const float edge_distance =
            evaluate_smooth_min(cobble.outline, offset, std::min(0.014F, 0.4F * cobble.radius)) +
            0.0045F * cobble.flakiness * (rocky - 0.3F);
        if (edge_distance <= 0) return;

        const float depth = 2.2F * (noise_.low_frequency->sample(texel) + 0.45F * rocky) + 8;
        const float layer = std::floor(depth);
        const float flakes = layer + smoothstep(0.75F, 1.0F, depth - layer) - 8;
        const float pits = smoothstep(0.75F, 1.4F, noise_.high_frequency->sample(texel));
        const float top = evaluate_smooth_min(cobble.facets, offset + 0.006F * rocky, 0.001F) +
                          0.0017F * cobble.flakiness * flakes + 0.0013F * rocky +
                          0.00016F * noise_.high_frequency->sample(texel + get_noise_offset(0.6F)) - 0.0007F * pits;
        const float edge_falloff = 1 - std::exp(-edge_distance / std::min(0.006F, 0.4F * cobble.radius));
        if (top * edge_falloff > surface.height) surface = {top * edge_falloff, &cobble, layer};
    }

    [[nodiscard]] vec3 get_rock_color(const SurfaceSample& surface, glm::ivec2 texel) const {
        texel += glm::ivec2(surface.cobble->noise_offset * static_cast<float>(size_));
        const float fine = noise_.high_frequency->sample(texel);
        const float mottle = noise_.mid_frequency->sample(texel + get_noise_offset(0.2F));
        vec3 color =
            surface.cobble->color * (1 + 0.09F * std::sin(2.4F * surface.layer) + 0.3F * mottle - 0.16F * fine);
        const float rust =
            smoothstep(0.1F, 1.0F, noise_.low_frequency->sample(texel + get_noise_offset(0.15F)) + 0.3F * mottle);
        color *= mix(vec3(1), vec3(1.12, 0.92, 0.7), rust);
        const float lichen = noise_.mid_frequency->sample(texel + get_noise_offset(0.55F)) + 0.25F * fine;
        return mix(color, vec3(0.52, 0.54, 0.42), 0.55F * smoothstep(0.8F, 0.95F, lichen));
    }

    int size_;
    NoiseSet noise_;
    std::vector<Cobble> cobbles_;
};

}  // namespace

Stone make_stone(int size) {
    const PavingGenerator paving(size);
    Array2D<float> heights(size, size);
    Image linear_color(size, size, 3, ComponentType::f32);
    for_each_row(heights, [&](int y, float* /*scratch*/) {
        const std::vector<SurfaceSample> row = paving.generate_row(y);
        for (int x = 0; x < size; ++x) {
            heights(x, y) = row[x].height;
            linear_color.row<vec3>(y)[x] = paving.compute_color(row[x], {x, y});
        }
    });
    const auto [min_height, max_height] = compute_min_max(heights);
    const NormalMap normals = normals_from_height(quantize_heights(heights, {min_height, max_height}),
                                                  max_height - min_height, WrapMode::wrap);
    return {convert_image(linear_color, 3, ComponentType::u8, ColorSpace::srgb), to_image(normals)};
}

}  // namespace relief
