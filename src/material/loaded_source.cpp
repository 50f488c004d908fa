#include "material/loaded_source.hpp"

#include <atomic>
#include <format>

#include "base/parallel.hpp"
#include "heightfield/resize_array.hpp"
#include "image/components.hpp"
#include "image/metadata.hpp"
#include "material/cone_file.hpp"
#include "material/height_file.hpp"
#include "material/slot_material.hpp"

namespace relief {
namespace {

SurfaceOptions apply_material_settings(SurfaceOptions options, const ResolvedMaterial& material) {
    const SurfaceOptions settings = material.relief->make_surface_options();
    if (!options.invert) options.invert = settings.invert;
    if (!options.edge) options.edge = settings.edge;
    if (!options.normal_convention && material.maps.contains("normal"))
        options.normal_convention = material.maps.at("normal").normal_convention;
    if (!options.depth && material.params.contains("depth")) {
        const Param depth = material.get_param("depth");
        options.depth = depth.as_float();
        if (*options.depth > max_depth)
            depth.location.fail(std::format("depth must be from 0 to {}, not {}", max_depth, *options.depth));
    }
    return options;
}

DetectedSurface read_baked_surface(const LoadedSource& loaded, const SurfaceOptions& options) {
    validate_options(options);
    const Image& image = *loaded.get_image(TextureSlot::height);
    const std::optional<WrapModes> baked_wrap_modes =
        parse_cone_metadata(image, loaded.material.relief->cone->files[0]).edge;
    DetectedSurface surface{{.convention_source = DetectionSource::option,
                             .inverted = options.invert.value_or(false),
                             .invert_source = DetectionSource::option,
                             .depth = options.depth.value_or(loaded.material.get_param("depth").as_float()),
                             .depth_source = options.depth ? DetectionSource::option : DetectionSource::assumed,
                             .edge = options.edge.value_or(baked_wrap_modes.value_or(WrapModes())).to_wrap_or_clamp(),
                             .edge_source = DetectionSource::option}};
    const ImageInfo size = fit_extent(image, options.cone_size);
    surface.heights = resize_array(extract_channel<std::uint16_t>(image), size.width, size.height, surface.edge);
    if (surface.inverted) invert_heights(surface.heights);
    if (const Image* normal = loaded.get_image(TextureSlot::normal)) {
        surface.unpacked_normal =
            correct_normal_map(*normal, loaded.material.maps.at("normal").files[0], options.normal_convention);
    }
    return surface;
}

}  // namespace

const Image* LoadedSource::get_image(TextureSlot slot) const {
    const auto map = maps.find(slot);
    return map == maps.end() ? nullptr : &files.at(map->second.file).image;
}

WrapModes LoadedSource::get_surface_edge(WrapModes baked) const {
    const WrapModes requested = material.get_param("edge").as_wrap_modes();
    const auto select_mode = [](WrapMode baked_mode, WrapMode requested_mode) {
        return baked_mode != WrapMode::wrap && requested_mode == WrapMode::clip ? WrapMode::clip : baked_mode;
    };
    return {select_mode(baked.u, requested.u), select_mode(baked.v, requested.v)};
}

LoadedSource load_source(const MaterialSource& source, const std::function<bool(TextureSlot)>& is_slot_used,
                         const Progress& progress) {
    if (!source.errors.empty()) throw Error(source.errors.front());
    const MaterialDesc description =
        source.description ? *source.description : describe_source_maps(source.maps, source.name);
    LoadedSource loaded{source.name, resolve_for_baking(description)};
    if (!loaded.material.relief) throw Error("a surface needs a height map or a normal map");
    loaded.dropped_keys = list_dropped_keys(description);
    loaded.maps = get_slot_maps(loaded.material);
    std::erase_if(loaded.maps, [&](const auto& entry) { return !is_slot_used(entry.first); });

    std::vector<std::pair<const SourceFile, LoadedFile>*> files;
    for (const auto& [slot, map] : loaded.maps) {
        if (const auto [entry, is_new] = loaded.files.try_emplace(map.file); is_new) files.push_back(&*entry);
    }
    std::atomic<int> done_count = 0;
    parallel_each(static_cast<int>(files.size()), [&](int i) {
        auto& [file, loaded_file] = *files[i];
        progress.update("reading maps", static_cast<float>(done_count) / std::ssize(files));
        loaded_file.bytes = file.read();
        loaded_file.image = decode_image(loaded_file.bytes, file.get_display_path());
        strip_metadata(loaded_file.image);
        ++done_count;
    });
    return loaded;
}

LoadedSource load_source(const MaterialSource& source, OutputLayout layout, const Progress& progress) {
    return load_source(source, [layout](TextureSlot slot) { return layout_uses_slot(layout, slot); }, progress);
}

DetectedSurface detect_surface(const LoadedSource& loaded, const BakeOptions& options, const Progress& progress) {
    const SurfaceOptions surface_options = apply_material_settings(get_surface_options(options), loaded.material);
    const ReliefRecipe& recipe = *loaded.material.relief;
    if (recipe.cone) return read_baked_surface(loaded, surface_options);
    return detect_surface(
        recipe.make_surface_maps(loaded.get_image(TextureSlot::height), loaded.get_image(TextureSlot::normal)),
        surface_options, progress);
}

Image extract_map(const Image& image, const MapSource& map) {
    check_channel(image, map.channel.value_or(Channel::r), map.file.get_display_path());
    return visit_component_type(image.component_type, [&]<typename T>(T) {
        Array2D<T> values = extract_channel<T>(image, map.channel.value_or(Channel::r));
        for (T& value : values.texels) value = map.inverted ? unorm_max<T> - value : value;
        return to_image(values);
    });
}

}  // namespace relief
