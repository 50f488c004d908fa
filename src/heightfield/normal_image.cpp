#include "heightfield/normal_image.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "heightfield/gradients.hpp"
#include "heightfield/preconditions.hpp"
#include "heightfield/rows.hpp"

namespace relief {
namespace {

static_assert(sizeof(Normal) == 3 * sizeof(std::uint16_t), "a NormalMap has the layout of 16-bit RGB");

/// Remaps a float image from [−1, 1] to [0, 1]. Returns nullopt if it is already unsigned.
std::optional<Image> remap_signed_to_unsigned(const Image& image) {
    if (image.component_type != ComponentType::f32) return std::nullopt;
    const std::size_t count = image.bytes.size() / sizeof(float);
    const auto* samples = image.row<float>(0);
    // Filter ringing makes a few values negative, but in a signed map about half of x and y are.
    const std::size_t negative_count = std::count_if(samples, samples + count, [](float value) { return value < 0; });
    if (negative_count <= count / 200) return std::nullopt;
    Image result = image;
    std::transform(samples, samples + count, result.row<float>(0), [](float value) { return (value + 1) / 2; });
    return result;
}

/// Bakers write NaN where a ray missed. Such texels are marked empty.
void clear_non_finite_texels(const Image& image, NormalMap& normals) {
    if (image.component_type != ComponentType::f32) return;
    const auto is_finite = [](float value) { return std::isfinite(value); };
    for (std::size_t i = 0; i < normals.texels.size(); ++i) {
        const std::span<const float> color(image.row<float>(0) + i * image.channels, std::min(image.channels, 3));
        if (!std::ranges::all_of(color, is_finite)) normals.texels[i] = {0, 0, 0};
    }
}

/// DXT5nm stores x in alpha, which has the best block compression precision, and sets red to 0 or 1.
bool has_x_in_alpha(const Image& image, const NormalMap& normals) {
    const auto is_constant_fill = [first = normals.texels.front().x](Normal normal) {
        return std::min(normal.x, first) > 240 * step_8bit || std::max(normal.x, first) < 15 * step_8bit;
    };
    return image.channels == 4 && std::ranges::all_of(normals.texels, is_constant_fill) &&
           !std::ranges::all_of(normals.texels, is_empty);
}

float get_xy_length_squared(Normal normal) {
    return get_length_squared({normal.x, normal.y, 32768});
}

/// True for no normal map, but for many channel-packed maps with zero blue, such as occlusion-roughness-metallic.
bool has_directional_bias(const NormalMap& normals) {
    double x = 0;
    double y = 0;
    double count = 0;
    for (const Normal normal : normals.texels) {
        if (is_empty(normal)) continue;
        x += decode_component(normal.x);
        y += decode_component(normal.y);
        ++count;
    }
    return std::hypot(x, y) > 0.4 * count;
}

bool lacks_z(const NormalMap& normals) {
    const auto all_texels = [&](auto predicate) { return std::ranges::all_of(normals.texels, predicate); };
    const auto is_dark = [](Normal normal) { return normal.z < 64 * step_8bit; };
    // A constant z with x² + y² > 1 is intentional: the shader is expected to normalize it.
    const auto is_constant_fill = [first = normals.texels.front().z](Normal normal) {
        return normal.z == first && get_xy_length_squared(normal) < 1.05F;
    };
    const auto is_unit = [](Normal normal) { return std::abs(get_length_squared(normal) - 1) < 0.03F; };
    const auto is_gray = [](Normal normal) { return normal.x == normal.z && normal.y == normal.z; };
    return (all_texels(is_dark) || all_texels(is_constant_fill)) && !all_texels(is_unit) && !all_texels(is_gray) &&
           !has_directional_bias(normals);
}

void reconstruct_z(NormalMap& normals) {
    for_each_row(normals, [&](int y, float* /*scratch*/) {
        for (Normal& normal : std::span(normals.row(y), normals.width)) {
            const float z_squared = 1 - get_xy_length_squared(normal);
            if (z_squared > -0.5F)
                normal.z = encode_component(std::sqrt(std::max(0.0F, z_squared)));  // black stays empty
        }
    });
}

}  // namespace

bool is_plain_rgb_normal_map(const Image& image) {
    if (image.channels < 3 || image.component_type == ComponentType::f32) return false;
    bool red_is_used = image.channels == 3;
    float min_blue = 1;
    float max_blue = 0;
    for (int y = 0; y < image.height; y += get_sampling_stride(image.height, 64)) {
        for (int x = 0; x < image.width; x += get_sampling_stride(image.width, 64)) {
            red_is_used |= std::abs(image.at(x, y, 0) - 0.5F) < 0.4F;
            min_blue = std::min(min_blue, image.at(x, y, 2));
            max_blue = std::max(max_blue, image.at(x, y, 2));
        }
    }
    return red_is_used && max_blue > std::max(min_blue, 0.5F);
}

NormalMap decode_normal_map(const Image& image, bool* was_packed) {
    check_map_size(image);
    const std::optional<Image> remapped = remap_signed_to_unsigned(image);
    NormalMap normals(image.width, image.height);
    std::ranges::copy(convert_image(remapped ? *remapped : image, 3, ComponentType::u16).bytes,
                      reinterpret_cast<std::uint8_t*>(normals.texels.data()));
    clear_non_finite_texels(image, normals);
    const bool is_swizzled = has_x_in_alpha(image, normals);
    if (is_swizzled) {
        const Array2D<std::uint16_t> alpha = extract_channel<std::uint16_t>(image, Channel::a);
        for (std::size_t i = 0; i < alpha.texels.size(); ++i) normals.texels[i].x = alpha.texels[i];
    }
    const bool needs_z = is_swizzled || lacks_z(normals);
    if (needs_z) reconstruct_z(normals);
    if (was_packed != nullptr) *was_packed = needs_z || remapped;
    return normals;
}

Image to_image(const NormalMap& normals) {
    Image image(normals.width, normals.height, 3, ComponentType::u16);
    std::memcpy(image.bytes.data(), normals.texels.data(), image.bytes.size());
    return image;
}

}  // namespace relief
