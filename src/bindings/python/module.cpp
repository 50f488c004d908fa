// The relief._native extension module. Its callers in relief/__init__.py pass paths or C-contiguous arrays.
#include <chrono>
#include <format>

#include <pybind11/numpy.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "bindings/c/interop.hpp"
#include "heightfield/cone_names.hpp"
#include "material/cone_file.hpp"
#include "material/height_file.hpp"
#include "material/names.hpp"

namespace relief {
namespace {
namespace fs = std::filesystem;
namespace py = pybind11;
using namespace py::literals;
using OptionalName = std::optional<std::string>;

template <typename Enum>
Enum parse_option(const std::string& name) {
    if (const std::optional<Enum> value = parse_enum<Enum>(name)) return *value;
    throw BadArgument(std::format("'{}' is not one of {}", name, join(get_enum_names<Enum>(), ", ")));
}

template <>
WrapModes parse_option(const std::string& name) {
    if (const std::optional<WrapModes> wrap_modes = parse_wrap_modes(name)) return *wrap_modes;
    throw BadArgument(std::format("'{}' is not wrap, clamp, or one mode per axis, as in wrap,clamp", name));
}

template <typename T>
std::optional<T> parse_option(const OptionalName& name) {
    return name ? std::optional(parse_option<T>(*name)) : std::nullopt;
}

/// Decodes with the file system encoding, because messages contain file names that may not be UTF-8.
py::str to_python_string(const std::string& bytes) {
    return py::reinterpret_steal<py::str>(PyUnicode_DecodeFSDefaultAndSize(bytes.data(), std::ssize(bytes)));
}

/// A file path, or a view of pixels that the caller keeps alive.
struct ImageInput {
    fs::path name = "array";
    std::optional<relief_image> view;

    explicit ImageInput(const py::object& source) {
        if (!py::isinstance<py::array>(source)) {
            name = source.cast<fs::path>();
            return;
        }
        const py::array array = source;
        const auto get_extent = [&](int axis) {
            return static_cast<int>(std::min<py::ssize_t>(array.shape(axis), INT_MAX));
        };
        view = {array.data(), get_extent(1), get_extent(0), array.ndim() == 3 ? get_extent(2) : 1,
                static_cast<relief_component_type>(array.itemsize() / 2)};
    }

    [[nodiscard]] Image load_image() const { return view ? copy_image(*view) : read_image(name); }
    [[nodiscard]] HeightMap load_heights() const { return view ? copy_heights(*view, name) : read_heights(name, {}); }
};

/// Transfers ownership of the texels to a NumPy array, without copying.
template <typename T>
py::array to_numpy(Array2D<T> array) {
    auto* owned = new Array2D<T>(std::move(array));
    const py::capsule owner(owned, [](void* pointer) { delete static_cast<Array2D<T>*>(pointer); });
    return py::array_t<T>({owned->height, owned->width}, owned->texels.data(), owner);
}

/// Runs `job` without the GIL. Ctrl-C or an exception from `progress_callback` cancels it and is rethrown here.
void run_without_gil(int threads, const py::object& progress_callback,
                     const std::function<void(const Progress&)>& job) {
    // Acquiring the GIL from a busy thread can wait for the 5 ms switch interval, so callbacks are rate-limited.
    constexpr auto interval = std::chrono::milliseconds(100);
    auto next_callback_time =
        std::chrono::steady_clock::now() + (progress_callback.is_none() ? interval : interval.zero());
    std::exception_ptr pending_exception;
    const auto on_progress = [&](std::string_view stage, float fraction) {
        if (std::chrono::steady_clock::now() < next_callback_time) return true;
        const py::gil_scoped_acquire gil;
        try {
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
            if (!progress_callback.is_none()) progress_callback(stage, fraction);
        } catch (const py::error_already_set&) {
            pending_exception = std::current_exception();
        }
        next_callback_time = std::chrono::steady_clock::now() + interval;
        return !pending_exception;
    };
    try {
        const py::gil_scoped_release no_gil;
        run_with_callback(threads, on_progress, job);
    } catch (const Cancelled&) {
        std::rethrow_exception(pending_exception);
    }
}

py::tuple height_from_normal(const py::object& normal, const OptionalName& green, const OptionalName& edge, int threads,
                             const py::object& progress_callback) {
    const ImageInput input(normal);
    FoundHeights result;
    run_without_gil(threads, progress_callback, [&](const Progress& progress) {
        result = height_from_normal_map(input.load_image(), input.name, parse_option<NormalMapConvention>(green),
                                        parse_option<WrapModes>(edge), progress);
    });
    return py::make_tuple(to_numpy(std::move(result.heights)), result.depth, to_string(result.normal_convention),
                          to_string(result.edge));
}

py::tuple cone_map(const py::object& height, const std::string& kind, const std::string& edge, int threads,
                   const py::object& progress_callback) {
    const ImageInput input(height);
    ConeMap map{.options = {parse_option<ConeKind>(kind), parse_option<WrapModes>(edge)}};
    run_without_gil(threads, progress_callback, [&](const Progress& progress) {
        map.heights = input.load_heights();
        map.cones = find_cones(map.heights, map.options, progress);
    });
    return py::make_tuple(to_numpy(std::move(map.heights)), to_numpy(std::move(map.cones)));
}

void write_cone_map(const fs::path& path, const py::array& heights, const py::array& cones, const std::string& kind,
                    const std::string& edge) {
    const ImageInput height_input(heights);
    const ImageInput cone_input(cones);
    run_without_gil(0, py::none(), [&](const Progress& progress) {
        const HeightMap base_heights = height_input.load_heights();
        // Mip levels, and heights that the file format quantizes, need a new cone search.
        const auto search = [&](const HeightMap& level, const ConeOptions& options, const Progress& search_progress) {
            return level == base_heights ? extract_channel<std::uint8_t>(cone_input.load_image())
                                         : find_cones(level, options, search_progress);
        };
        const ConeFileOptions options{.cones = {parse_option<ConeKind>(kind), parse_option<WrapModes>(edge)},
                                      .search = search};
        write_file(path, bake_cone_file(base_heights, path, options, progress));
    });
}

void write_array(const fs::path& path, const py::array& array) {
    const ImageInput input(array);
    run_without_gil(0, py::none(), [&](const Progress& /*progress*/) { write_image(path, input.load_image()); });
}

py::dict to_dict(const BatchItem& item) {
    py::dict maps;
    for (const auto& [slot, map] : item.source.maps) maps[py::str(to_string(slot))] = map.file.get_display_path();
    const BakeReport& report = item.report;
    py::list output_warnings;
    for (const std::string& warning : report.output_warnings) output_warnings.append(to_python_string(warning));
    return py::dict("name"_a = to_python_string(item.source.name.generic_string()), "output"_a = report.output,
                    "maps"_a = maps, "green"_a = to_string(report.normal_convention), "depth"_a = report.depth,
                    "edge"_a = to_string(report.edge), "inverted"_a = report.inverted, "warnings"_a = report.warnings,
                    "unchanged"_a = item.unchanged, "output_warnings"_a = output_warnings);
}

template <typename T>
T get_keyword(const py::kwargs& kwargs, const char* key) try {
    return kwargs[key].cast<T>();
} catch (const py::cast_error&) {
    throw py::type_error(std::format("{} cannot be {}", key, std::string(py::repr(kwargs[key]))));
}

/// Returns the tuple (materials, failures).
py::tuple bake_source(const fs::path& source, const fs::path& output_directory,
                      const std::map<std::string, std::optional<fs::path>>& maps, const py::kwargs& kwargs) {
    const auto get_name = [&](const char* key) { return get_keyword<OptionalName>(kwargs, key); };
    const auto get_size = [&](const char* key) {
        return get_keyword<std::optional<int>>(kwargs, key).value_or(max_image_dimension);
    };
    const BakeOptions options{.surface = {.normal_convention = parse_option<NormalMapConvention>(get_name("green")),
                                          .invert = get_keyword<std::optional<bool>>(kwargs, "invert"),
                                          .depth = get_keyword<std::optional<float>>(kwargs, "depth"),
                                          .edge = parse_option<WrapModes>(get_name("edge")),
                                          .kind = parse_option<ConeKind>(get_name("kind").value_or("")),
                                          .cone_size = get_size("cone_size")},
                              .layout = parse_option<OutputLayout>(get_name("layout").value_or("")),
                              .format = parse_option<ImageFormat>(get_name("format")),
                              .max_size = get_size("max_size"),
                              .force = get_keyword<bool>(kwargs, "force")};
    std::map<TextureSlot, MapSource> overrides;
    for (const auto& [slot, path] : maps) overrides[parse_option<TextureSlot>(slot)] = {{path.value_or("")}};
    BatchReport batch;
    run_without_gil(get_keyword<int>(kwargs, "threads"), kwargs["progress"], [&](const Progress& progress) {
        batch = bake(source, output_directory, options, overrides, progress);
    });
    py::list materials;
    py::list failures;
    for (const BatchItem& item : batch.items) {
        item.error.empty() ? materials.append(to_dict(item)) : failures.append(to_python_string(item.error));
    }
    return py::make_tuple(materials, failures);
}

void define_module(py::module_& module) {
    static const py::handle error_type = py::exception<Error>(module, "Error").release();
    py::register_local_exception_translator([](std::exception_ptr thrown) {
        try {
            std::rethrow_exception(std::move(thrown));
        } catch (const Error& error) {
            PyErr_SetObject(error_type.ptr(), to_python_string(error.what()).ptr());
        }
    });
    module.attr("version") = relief_version();
    module.def("height_from_normal", height_from_normal);
    module.def("cone_map", cone_map);
    module.def("write_cone_map", write_cone_map);
    module.def("write_array", write_array);
    module.def("bake", bake_source);
}

}  // namespace
}  // namespace relief

PYBIND11_MODULE(_native, module) {
    relief::define_module(module);
}
