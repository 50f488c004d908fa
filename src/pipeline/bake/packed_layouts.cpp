// Single-texture layouts: relief packed into the normal map, or a plain height map.
#include <algorithm>
#include <format>

#include "heightfield/normal_image.hpp"
#include "image/components.hpp"
#include "material/height_file.hpp"
#include "material/names.hpp"
#include "pipeline/bake/layouts.hpp"

namespace relief {
namespace {

/// Returns RGBA. Source normals keep their Y convention, since the output is used by the same shaders as the source.
Image make_rgba_normals(const LoadedSource& loaded, const DetectedSurface& surface, ComponentType max_component_type,
                        int max_dimension) {
    const Image* source = surface.unpacked_normal ? &*surface.unpacked_normal : loaded.get_image(TextureSlot::normal);
    if (source == nullptr) {
        return convert_image(to_image(normals_from_height(surface.heights, surface.depth, surface.edge)), 4,
                             max_component_type);
    }
    const ImageInfo size = fit_extent(*source, max_dimension);
    return convert_image(resize_image(*source, size.width, size.height), 4,
                         std::min(source->component_type, max_component_type));
}

/// B is the cone ratio itself, not its square root, rounded down; A is depth (1 - height).
void write_gems3_channels(Image& texture, HeightMap heights, const ConeOptions& options, const Progress& progress) {
    std::ranges::transform(heights.texels, heights.texels.begin(), round_to_8_bits);
    ConeCodes cones = find_cones(heights, options, progress);
    for (std::uint8_t& ratio : cones.texels) ratio = ratio * ratio / 255;
    invert_heights(heights);
    set_channel(texture, 2, cones);
    set_channel(texture, 3, heights);
}

std::string encode_gems3(Image texture, HeightMap heights, const ConeOptions& options,
                         const std::filesystem::path& name, const Progress& progress) {
    if (!supports_mipmaps(get_image_format(name))) {
        write_gems3_channels(texture, std::move(heights), options, progress);
        return encode_image(texture, name);
    }
    std::vector<Image> levels = generate_mips(std::move(texture), ColorSpace::linear);
    std::vector<HeightMap> height_levels = generate_height_mips(std::move(heights));
    for (std::size_t i = 0; i < levels.size(); ++i)
        write_gems3_channels(levels[i], std::move(height_levels[i]), options,
                             i == 0 ? progress : progress.without_reporting());
    return encode_mips(levels, name);
}

/// Prefers the normal map's stem, so that the output is a drop-in replacement for it.
std::string get_output_stem(const LoadedSource& source, OutputLayout layout) {
    const auto normal = source.maps.find(TextureSlot::normal);
    if (layout != OutputLayout::height && normal != source.maps.end())
        return normal->second.file.get_display_path().stem().string();
    return source.name.filename().string() +
           (layout == OutputLayout::height ? "_height" : (layout == OutputLayout::gems3 ? "_relief" : "_nh"));
}

}  // namespace

std::string make_file_name(const std::string& stem, const BakeOptions& options) {
    return std::format("{}.{}", stem, to_string(options.format.value_or(ImageFormat::png)));
}

OutputFile encode_texture(const std::string& stem, Image image, ColorSpace color_space, const BakeOptions& options) {
    const std::string name = make_file_name(stem, options);
    if (!supports_mipmaps(get_image_format(name))) return {name, encode_image(image, name)};
    // GPUs decode sRGB only from 8 bits.
    if (color_space == ColorSpace::srgb) image = convert_image(image, image.has_alpha() ? 4 : 3, ComponentType::u8);
    return {name,
            encode_mips(generate_mips(std::move(image), color_space), name, {.srgb = color_space == ColorSpace::srgb})};
}

OutputFile encode_packed(const LoadedSource& loaded, DetectedSurface surface, const BakeOptions& options,
                         const Progress& progress) {
    const std::string stem = get_output_stem(loaded, options.layout);
    const bool is_png = options.format.value_or(ImageFormat::png) == ImageFormat::png;
    const ComponentType max_component_type =
        is_png && options.layout != OutputLayout::gems3 ? ComponentType::u16 : ComponentType::u8;
    if (options.layout == OutputLayout::height) {
        return encode_texture(stem, convert_image(to_image(surface.heights), 1, max_component_type), ColorSpace::linear,
                              options);
    }
    Image texture =
        make_rgba_normals(loaded, surface, max_component_type, std::min(options.max_size, options.surface.cone_size));
    texture.metadata.clear();
    HeightMap heights = resize_heights(std::move(surface.heights), texture, surface.edge);
    normalize_heights(heights);
    if (options.layout == OutputLayout::normal_height) {
        set_channel(texture, 3, heights);
        return encode_texture(stem, std::move(texture), ColorSpace::linear, options);
    }
    const std::string name = make_file_name(stem, options);
    const ConeOptions cone_options{options.surface.kind, surface.edge};
    return {name, encode_gems3(std::move(texture), std::move(heights), cone_options, name, progress)};
}

}  // namespace relief
