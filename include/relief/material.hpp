// Material baking from source texture sets. docs/baking.md specifies the behavior. All functions are thread safe.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "relief/cone.hpp"
#include "relief/height.hpp"
#include "relief/image.hpp"
#include "relief/progress.hpp"

namespace relief {

// In-memory baking, shared by `relief bake` and by materials that reference source maps.

/// At least one of `normal` and `height` must be set; they may differ in size. The names are used for error messages
/// and file name heuristics, and are never opened.
struct SurfaceMaps {
    const Image* normal = nullptr;
    std::filesystem::path normal_name;
    const Image* height = nullptr;
    std::filesystem::path height_name;
    Channel height_channel = Channel::r;
    bool height_is_depth = false;  ///< treat `height` as inverted, unless the normal map contradicts that
};

/// Unset options are detected from the texels.
struct SurfaceOptions {
    std::optional<NormalMapConvention> normal_convention;
    std::optional<NormalMapConvention>
        fallback_convention;     ///< used if both the texels and the file name are ambiguous
    std::optional<bool> invert;  ///< the height map is a depth map: larger values are lower
    std::optional<float> depth;
    std::optional<WrapModes> edge;
    ConeKind kind = ConeKind::relaxed;
    int cone_size = max_image_dimension;  ///< larger height maps are downsampled before the cone search
};

enum class HeightSource { height_map, normal_alpha, normals };

/// How a parameter's value was determined.
enum class DetectionSource { option, pixels, name, batch, assumed };

struct DetectedParameters {
    HeightSource height_source = HeightSource::height_map;
    NormalMapConvention normal_convention = NormalMapConvention::opengl;  ///< of the source normal map
    DetectionSource convention_source = DetectionSource::assumed;
    bool inverted = false;
    DetectionSource invert_source = DetectionSource::assumed;
    float depth = 0;  ///< of the normalized heights, as a fraction of the larger dimension
    DetectionSource depth_source = DetectionSource::assumed;
    WrapModes edge;
    DetectionSource edge_source = DetectionSource::pixels;
    std::vector<std::string> warnings;  ///< one short message each
};

struct BakedSurface : DetectedParameters {
    ConeMap cone_map;  ///< heights are normalized and not inverted
    /// The normal map as RGB in the OpenGL convention; unset if the source already has that form.
    std::optional<Image> corrected_normal;
};

/// The height source is, in order of precedence: the height map; the normal map's alpha channel, if it correlates with
/// the normals; integration of the normals. Throws an Error that names the normal map if it is not tangent-space.
BakedSurface bake_surface(const SurfaceMaps& maps, const SurfaceOptions& options = {}, const Progress& progress = {});

/// Computes only BakedSurface::corrected_normal, for materials without relief. Does not reject invalid normal maps.
std::optional<Image> correct_normal_map(const Image& normal, const std::filesystem::path& name,
                                        std::optional<NormalMapConvention> normal_convention = {});

struct FoundHeights : HeightField, HeightOptions {
    float convention_confidence = 0;  ///< see NormalMapAnalysis
};

/// Implements `relief height`: integrate_normal_map() for any supported channel packing. Unset parameters are detected
/// from the texels, then from `name`. Throws like bake_surface().
FoundHeights height_from_normal_map(Image normal, const std::filesystem::path& name,
                                    std::optional<NormalMapConvention> normal_convention = {},
                                    std::optional<WrapModes> wrap_modes = {}, const Progress& progress = {});

// Source map discovery.

enum class TextureSlot { color, normal, height, roughness, occlusion, metallic, opacity, emission, specular };

/// A file, or an entry of a ZIP archive.
struct SourceFile {
    std::filesystem::path path;
    std::string entry;
    std::uint64_t entry_offset = 0;  ///< offset in the central directory, which avoids a search by name

    /// Path for messages. A ZIP entry is shown as if the archive were a directory.
    [[nodiscard]] std::filesystem::path get_display_path() const;
    [[nodiscard]] std::string read() const;
    auto operator<=>(const SourceFile&) const = default;
};

struct MapSource {
    SourceFile file;
    std::optional<Channel> channel;  ///< set for a channel-packed file
    bool inverted = false;           ///< gloss instead of roughness, or depth instead of height
};

struct MaterialDesc;

/// One material in a source tree.
struct MaterialSource {
    std::filesystem::path name;       ///< unique within one find_materials() result; relative, with no ".."
    std::filesystem::path directory;  ///< of its maps, relative to the source root, with no ".."
    std::map<TextureSlot, MapSource> maps;
    std::vector<std::string> errors;  ///< tied candidates for a slot, or an invalid material file; baking then fails
    std::filesystem::path material_file;  ///< empty if the maps were found by their names
    /// The contents of `material_file`. If set, it defines the material, and `maps` only lists its files.
    std::shared_ptr<const MaterialDesc> description;
};

/// Which material files (material.toml and NAME.material.toml) a search reads. A baked one has a cone map.
enum class MaterialFiles { none, unbaked, all };

struct FindOptions {
    /// Replace the discovered maps. An empty path leaves the slot empty; a path may be just a source file's name.
    std::map<TextureSlot, MapSource> overrides;
    /// The preferred convention if both variants of a normal map exist.
    NormalMapConvention normal_convention = NormalMapConvention::opengl;
    std::filesystem::path excluded_directory;  ///< a directory under the source to skip, such as the output
    MaterialFiles material_files = MaterialFiles::unbaked;
};

/// Returns the materials in a directory, a ZIP archive or a tree of both, sorted by name. A single image or material
/// file yields one material. A material file replaces the material whose maps it references. Unless `warnings` is null,
/// it receives one message for each material that is skipped. Throws if no material has a height map or a normal map.
std::vector<MaterialSource> find_materials(const std::filesystem::path& source, const FindOptions& options = {},
                                           const Progress& progress = {}, std::vector<std::string>* warnings = nullptr);

// Baking to files.

enum class OutputLayout {
    material,       ///< material.toml and its maps
    gems3,          ///< one RGBA8 texture: normal x and y, the linear cone ratio, depth
    normal_height,  ///< one RGBA8 texture: the normal and height
    height,         ///< one grayscale texture
};

struct BakeOptions {
    SurfaceOptions surface;
    OutputLayout layout = OutputLayout::material;
    /// PNG, TGA, DDS or KTX2. If unset, maps are written as PNG, except that unmodified JPEGs are copied.
    std::optional<ImageFormat> format;
    int max_size = max_image_dimension;  ///< maps with a larger dimension are downsampled
    bool force = false;  ///< also replace edited outputs and files that Relief did not write (docs/outputs.md)
};

struct BakeReport : DetectedParameters {
    std::filesystem::path output;              ///< material.toml, or the layout's single texture
    std::vector<std::filesystem::path> files;  ///< every output, including those kept because they were edited
    Image thumbnail;                           ///< shaded preview of the height map
    std::vector<std::string> output_warnings;  ///< kept edits, backups and whatever was skipped; each names a file
};

/// Writes a self-contained material to `output_directory`. Writes nothing on failure. Edits of an earlier
/// bake are kept, and a file that Relief did not write is an error.
BakeReport bake_material(const MaterialSource& source, const std::filesystem::path& output_directory,
                         const BakeOptions& options = {}, const Progress& progress = {});

struct BatchItem {
    MaterialSource source;
    BakeReport report;       ///< valid if `error` is empty
    std::string error;       ///< message with the file name and the cause
    bool unchanged = false;  ///< skipped: a previous run baked identical inputs with the same options
};

struct BatchReport {
    std::vector<BatchItem> items;              ///< in the order of the sources
    std::filesystem::path contact_sheet;       ///< empty if bake() found only one material
    std::vector<std::string> output_warnings;  ///< about the contact sheet, and stale or skipped materials
};

/// Bakes materials in parallel to `output_directory`, continuing after errors. Normal maps with an ambiguous Y
/// convention use the batch's majority. On cancellation, completed materials are kept and the next run skips them.
BatchReport bake_batch(const std::vector<MaterialSource>& sources, const std::filesystem::path& output_directory,
                       const BakeOptions& options = {}, const Progress& progress = {});

/// Implements `relief bake`. A single material in `source` is baked directly to `output_directory`, and a failure
/// throws; multiple materials go through bake_batch(). See FindOptions for `overrides`.
BatchReport bake(const std::filesystem::path& source, const std::filesystem::path& output_directory,
                 const BakeOptions& options = {}, const std::map<TextureSlot, MapSource>& overrides = {},
                 const Progress& progress = {});

}  // namespace relief
