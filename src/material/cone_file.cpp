#include "material/cone_file.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>

#include "base/parallel.hpp"
#include "heightfield/cone_names.hpp"
#include "image/components.hpp"
#include "material/height_file.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view format_version = "1";

/// Half floats are not multiples of 1 / 65535, so their cones are computed on heights in multiples of 1 / 32768.
constexpr int half_max_height_value = 32768;
constexpr int half_significand_bits = 11;

std::map<std::string, std::string> make_metadata(const ConeMap& map) {
    return {{"relief.format", std::string(format_version)},
            {"relief.kind", std::string(to_string(map.options.kind))},
            {"relief.edge", to_string(map.options.edge.to_wrap_or_clamp())},
            {"relief.size", std::format("{}x{}", map.heights.width, map.heights.height)}};
}

template <typename T, typename Height, typename Cone>
Image interleave(const ConeMap& map, const Height& convert_height, const Cone& convert_ratio) {
    Image image(map.heights.width, map.heights.height, 3, component_type_v<T>);
    parallel_ranges(image.height, [&](int begin, int end) {
        for (int y = begin; y < end; ++y) {
            T* texel = image.row<T>(y);
            const std::uint16_t* heights = map.heights.row(y);
            const std::uint8_t* cones = map.cones.row(y);
            for (int x = 0, width = image.width; x < width; ++x) {
                texel[3 * x] = convert_height(heights[x]);
                texel[3 * x + 1] = convert_ratio(cones[x]);
            }
        }
    });
    image.metadata = make_metadata(map);
    return image;
}

template <typename T>
Image make_integer_image(const ConeMap& map) {
    return interleave<T>(
        map, [](std::uint16_t height) { return convert_component<T>(height); },
        [](std::uint8_t ratio) { return convert_component<T>(ratio); });
}

/// An f32 image whose values are all exactly representable as half floats.
Image make_half_float_image(const ConeMap& map) {
    const auto truncate_to_half = [](std::uint8_t ratio) {
        constexpr std::uint32_t precision_mask = ~0U << (24 - half_significand_bits);
        return std::bit_cast<float>(std::bit_cast<std::uint32_t>(convert_component<float>(ratio)) & precision_mask);
    };
    return interleave<float>(
        map, [](std::uint16_t height) { return static_cast<float>(height) / half_max_height_value; }, truncate_to_half);
}

void round_to_half_floats(HeightMap& heights) {
    for (std::uint16_t& height : heights.texels) {
        const unsigned scaled = (height + 1U) / 2;
        const unsigned step = std::max(std::bit_floor(scaled) >> (half_significand_bits - 1), 1U);
        height = (scaled + step / 2) & ~(step - 1);
    }
}

}  // namespace

Image cone_map_to_image(const ConeMap& map, int bits) {
    return bits == 8 ? make_integer_image<std::uint8_t>(map) : make_integer_image<std::uint16_t>(map);
}

int get_cone_file_bits(const fs::path& name, const ConeFileOptions& options) {
    if (get_image_format(name) == ImageFormat::jpeg)
        throw Error(name, "JPEG would damage a cone map; use .png, .ktx2 or .dds");
    if (options.half_floats && !supports_mipmaps(get_image_format(name)))
        throw Error(name, "half floats require a .ktx2 or .dds file");
    const int max_bits =
        get_storage_format({1, 1, 3, ComponentType::u16}, name).component_type == ComponentType::u8 ? 8 : 16;
    if (options.bits > max_bits) throw Error(name, "this format cannot hold 16 bits");
    return options.bits == 0 ? max_bits : options.bits;
}

std::vector<Image> bake_cone_levels(std::vector<HeightMap> levels, const ConeFileOptions& options,
                                    const Progress& progress) {
    const int bits = options.bits == 0 ? 16 : options.bits;
    std::vector<Image> images;
    for (HeightMap& level : levels) {
        ConeMap map{.heights = std::move(level), .options = options.cones};
        if (options.half_floats) {
            round_to_half_floats(map.heights);
            map.options.max_height_value = half_max_height_value;
        } else if (bits == 8) {
            for (std::uint16_t& height : map.heights.texels) height = round_to_8_bits(height);
        }
        map.cones = options.search(map.heights, map.options, images.empty() ? progress : progress.without_reporting());
        images.push_back(options.half_floats ? make_half_float_image(map) : cone_map_to_image(map, bits));
    }
    return images;
}

std::string bake_cone_file(HeightMap heights, const fs::path& name, ConeFileOptions options, const Progress& progress) {
    options.bits = get_cone_file_bits(name, options);
    std::vector<HeightMap> levels;
    if (supports_mipmaps(get_image_format(name))) {
        levels = generate_height_mips(std::move(heights));
    } else {
        levels.push_back(std::move(heights));
    }
    const std::vector<Image> images = bake_cone_levels(std::move(levels), options, progress);
    progress.update("writing", 1);
    if (!supports_mipmaps(get_image_format(name))) return encode_image(images.front(), name);
    return encode_mips(images, name, {.half_floats = options.half_floats, .red_green = true});
}

ConeMapMetadata parse_cone_metadata(const Image& image, const fs::path& name) {
    const auto get_value = [&](const char* key) {
        return image.metadata.contains(key) ? std::optional(image.metadata.at(key)) : std::nullopt;
    };
    if (const auto version = get_value("relief.format"); version && version != format_version) {
        throw Error(name, std::format("cone map format version {:.16} needs a later Relief", *version));
    }
    return {.kind = parse_enum<ConeKind>(get_value("relief.kind").value_or("")),
            .edge = parse_wrap_modes(get_value("relief.edge").value_or("")),
            .size = get_value("relief.size")};
}

ConeMap image_to_cone_map(const Image& image, const ConeOptions& options, const fs::path& name) {
    if (image.channels < 3) {
        throw Error(name, "is a grayscale image, not a cone map, which has heights in R and cone ratios in G");
    }
    ConeMap map{extract_channel<std::uint16_t>(image, Channel::r), ConeCodes(image.width, image.height), options};
    std::ranges::transform(extract_channel<std::uint16_t>(image, Channel::g).texels, map.cones.texels.begin(),
                           [](std::uint16_t cone) { return cone / 257; });
    if (image.component_type != ComponentType::f32) return map;
    const Array2D<float> floats = extract_channel<float>(image, Channel::r);
    // The conversion to integers clamped out-of-range values, but a shader would read them unclamped.
    for (const auto& [channel_name, channel] : {std::pair("height", Channel::r), std::pair("cone", Channel::g)}) {
        if (const std::optional<float> invalid_value = find_out_of_range_value(image, channel))
            throw Error(name,
                        std::format("invalid cone map: {} value {} is not from 0 to 1", channel_name, *invalid_value));
    }
    const auto is_on_half_grid = [](float height) {
        return height >= 0 && height <= 1 &&
               std::trunc(height * half_max_height_value) == height * half_max_height_value;
    };
    if (std::ranges::all_of(floats.texels, is_on_half_grid)) {
        std::ranges::transform(floats.texels, map.heights.texels.begin(),
                               [](float height) { return height * half_max_height_value; });
        map.options.max_height_value = half_max_height_value;
    }
    return map;
}

std::vector<ConeMap> decode_cone_mips(std::string_view bytes, const fs::path& name) {
    const std::vector<Image> images = decode_mips(bytes, name);
    const ConeMapMetadata metadata = parse_cone_metadata(images[0], name);
    const ConeOptions options{metadata.kind.value_or(ConeKind::relaxed), metadata.edge.value_or(WrapModes())};
    std::vector<ConeMap> levels;
    for (const Image& image : images) {
        ConeMap& map = levels.emplace_back(image_to_cone_map(image, options, name));
        if (map.options == options) continue;
        // Converting half-float heights to 16 bits changes them, which invalidates the stored cones.
        map = {.heights = extract_channel<std::uint16_t>(image, Channel::r), .options = options};
        map.cones = find_cones(map.heights, options);
    }
    return levels;
}

}  // namespace relief
