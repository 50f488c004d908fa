#include <algorithm>
#include <format>

#include "base/parallel.hpp"
#include "image/metadata.hpp"
#include "material/cone_file.hpp"
#include "material/names.hpp"
#include "material/standard_schema.hpp"
#include "pipeline/bake/layouts.hpp"

namespace relief {
namespace {

/// The format in which `file` can be copied without re-encoding, which would degrade a JPEG.
std::optional<ImageFormat> get_passthrough_format(const LoadedFile& file, const BakeOptions& options) {
    if (fit_extent(file.image, options.max_size) != file.image) return std::nullopt;
    if (file.bytes.starts_with("\x89PNG") && options.format.value_or(ImageFormat::png) == ImageFormat::png)
        return ImageFormat::png;
    if (file.bytes.starts_with("\xff\xd8") && !options.format) return ImageFormat::jpeg;
    return std::nullopt;
}

OutputFile encode_map(const LoadedSource& loaded, TextureSlot slot, std::optional<Image> modified,
                      const BakeOptions& options) {
    const MapSource& map = loaded.maps.at(slot);
    const LoadedFile& file = loaded.files.at(map.file);
    if (slot != TextureSlot::normal && (map.channel || map.inverted)) modified = extract_map(file.image, map);
    if (const auto format = get_passthrough_format(file, options); format && !modified) {
        return {std::format("{}.{}", to_string(slot), to_string(*format)),
                strip_file_metadata(file.bytes, map.file.get_display_path())};
    }
    const ColorSpace color_space = get_color_space(slot);
    const ImageInfo size = fit_extent(file.image, options.max_size);
    Image image = resize_image(modified ? *modified : file.image, size.width, size.height, color_space);
    if (image.component_type == ComponentType::f32)
        image = convert_image(image, image.channels, ComponentType::u16, color_space);
    return encode_texture(std::string(to_string(slot)), std::move(image), color_space, options);
}

OutputFile encode_cones(const DetectedSurface& surface, const BakeOptions& options, const Progress& progress) {
    const std::string name = make_file_name("cone", options);
    return {name, bake_cone_file(surface.heights, name, {.cones = {options.surface.kind, surface.edge}}, progress)};
}

OutputFile encode_occlusion(const DetectedSurface& surface, const BakeOptions& options, const Progress& progress) {
    const auto occlusion =
        occlusion_from_height(surface.heights, surface.depth, surface.edge, progress.without_reporting());
    return encode_texture(std::string(to_string(TextureSlot::occlusion)), to_image(occlusion), ColorSpace::linear,
                          options);
}

}  // namespace

std::vector<OutputFile> encode_material(const LoadedSource& loaded, DetectedSurface surface, const BakeOptions& options,
                                        const Progress& progress) {
    std::vector<std::function<OutputFile()>> jobs{[&] { return encode_cones(surface, options, progress); }};
    for (const auto& [slot, map] : loaded.maps) {
        if (slot == TextureSlot::height) continue;  // the cone map stores the heights
        jobs.emplace_back([&, job_slot = slot] {
            progress.throw_if_cancelled();
            if (job_slot != TextureSlot::normal) return encode_map(loaded, job_slot, std::nullopt, options);
            const Image& normal = *loaded.get_image(job_slot);
            return encode_map(
                loaded, job_slot,
                to_opengl_convention(normal, std::move(surface.unpacked_normal), surface.normal_convention), options);
        });
    }
    if (!loaded.maps.contains(TextureSlot::occlusion) && surface.depth > 0) {
        jobs.emplace_back([&] { return encode_occlusion(surface, options, progress); });
    }
    std::vector<OutputFile> files(jobs.size());
    parallel_each(static_cast<int>(jobs.size()), [&](int i) { files[i] = jobs[i](); });
    return files;
}

}  // namespace relief
