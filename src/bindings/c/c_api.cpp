#include <algorithm>
#include <array>
#include <format>

#include "base/parallel.hpp"
#include "bindings/c/interop.hpp"
#include "image/components.hpp"
#include "material/surface.hpp"

namespace relief {
namespace {

thread_local std::string last_error;

// Indexed by the corresponding C enums.
const std::array<std::optional<NormalMapConvention>, 3> conventions{std::nullopt, NormalMapConvention::opengl,
                                                                    NormalMapConvention::directx};
const std::array<std::optional<WrapModes>, 5> wrap_mode_table{
    std::nullopt, WrapMode::wrap, WrapModes(WrapMode::wrap, WrapMode::clamp),
    WrapModes(WrapMode::clamp, WrapMode::wrap), WrapMode::clamp};
const std::array kinds{ConeKind::relaxed, ConeKind::conservative};

template <typename T, std::size_t Count>
T lookup_enum(const std::array<T, Count>& table, unsigned value, const std::string& field) {
    if (value >= Count) throw BadArgument(std::format("{} has the invalid enum value {}", field, value));
    return table[value];
}

template <typename T>
T* check_not_null(T* pointer, const std::string& name) {
    if (pointer == nullptr) throw BadArgument(name + " is null");
    return pointer;
}

std::filesystem::path to_checked_path(const char* text, const std::string& name) {
    return reinterpret_cast<const char8_t*>(check_not_null(text, name));
}

BakeOptions to_bake_options(const relief_options& options) {
    if (options.max_size < 0 || options.cone_size < 0) {
        throw BadArgument(std::format("max_size and cone_size must be non-negative, but are {} and {}",
                                      options.max_size, options.cone_size));
    }
    if (!(options.depth >= 0) || options.depth > max_depth)
        throw BadArgument(std::format("depth must be from 0 to {}, but is {}", max_depth, options.depth));
    return {.surface = {.normal_convention = lookup_enum(conventions, options.green, "green"),
                        .depth = options.depth == 0 ? std::nullopt : std::optional(options.depth),
                        .edge = lookup_enum(wrap_mode_table, options.edge, "edge"),
                        .kind = lookup_enum(kinds, options.kind, "kind"),
                        .cone_size = options.cone_size == 0 ? max_image_dimension : options.cone_size},
            .max_size = options.max_size == 0 ? max_image_dimension : options.max_size};
}

void write_detected_parameters(relief_detected_parameters* detected, NormalMapConvention convention,
                               WrapModes wrap_modes, float depth) {
    if (detected == nullptr) return;
    *detected = {
        static_cast<relief_green>(std::ranges::find(conventions, std::optional(convention)) - conventions.begin()),
        static_cast<relief_edge>(std::ranges::find(wrap_mode_table, std::optional(wrap_modes)) -
                                 wrap_mode_table.begin()),
        depth};
}

relief_status set_last_error(relief_status status, const char* message) {
    last_error = message;
    return status;
}

/// Runs `job` and converts exceptions to a status, because none may propagate into C.
template <typename Job>
relief_status run_api_call(const relief_options* user_options, const Job& job) try {
    const relief_options options = user_options == nullptr ? relief_options{} : *user_options;
    const auto on_progress = [&](std::string_view stage, float fraction) {
        return options.progress == nullptr || options.progress(options.user, std::string(stage).c_str(), fraction) == 0;
    };
    run_with_callback(options.threads, on_progress,
                      [&](const Progress& progress) { job(to_bake_options(options), progress); });
    last_error.clear();
    return RELIEF_OK;
} catch (const BadArgument& error) {
    return set_last_error(RELIEF_BAD_ARGUMENT, error.what());
} catch (const Cancelled& error) {
    return set_last_error(RELIEF_CANCELLED, error.what());
} catch (const std::bad_alloc&) {
    return set_last_error(RELIEF_OUT_OF_MEMORY, "out of memory");
} catch (const std::exception& error) {
    return set_last_error(RELIEF_FAILED, error.what());
}

}  // namespace
}  // namespace relief

using namespace relief;

relief_status relief_height_from_normal(const relief_image* normal, const relief_options* options, uint16_t* heights,
                                        relief_detected_parameters* detected) {
    return run_api_call(options, [&](const BakeOptions& bake_options, const Progress& progress) {
        check_not_null(heights, "heights");
        const FoundHeights result =
            height_from_normal_map(copy_image(*check_not_null(normal, "normal")), "image",
                                   bake_options.surface.normal_convention, bake_options.surface.edge, progress);
        std::ranges::copy(result.heights.texels, heights);
        write_detected_parameters(detected, result.normal_convention, result.edge, result.depth);
    });
}

relief_status relief_cone_map(const relief_image* heights, const relief_options* options, uint16_t* cone_map) {
    return run_api_call(options, [&](const BakeOptions& bake_options, const Progress& progress) {
        check_not_null(cone_map, "cone_map");
        const HeightMap map = copy_heights(*check_not_null(heights, "heights"), "image");
        const ConeCodes cones =
            find_cones(map, {bake_options.surface.kind, bake_options.surface.edge.value_or(WrapModes())}, progress);
        parallel_ranges(static_cast<int>(map.texels.size()), [&](int begin, int end) {
            for (int i = begin; i < end; ++i) {
                cone_map[2 * i] = map.texels[i];
                cone_map[2 * i + 1] = convert_component<std::uint16_t>(cones.texels[i]);
            }
        });
    });
}

relief_status relief_bake(const char* source, const char* output_directory, const relief_options* options,
                          relief_detected_parameters* detected) {
    return run_api_call(options, [&](const BakeOptions& bake_options, const Progress& progress) {
        const BatchReport batch =
            bake(to_checked_path(source, "source"), to_checked_path(output_directory, "output_directory"), bake_options,
                 {}, progress);
        for (const BatchItem& item : batch.items) {
            if (!item.error.empty()) throw Error(item.error);
        }
        const BakeReport& first = batch.items.front().report;
        write_detected_parameters(detected, first.normal_convention, first.edge, first.depth);
    });
}

const char* relief_last_error() {
    return last_error.c_str();
}

const char* relief_version() {
    return RELIEF_VERSION;
}
