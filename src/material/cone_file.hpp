// Cone map file encoding and decoding. docs/cones.md specifies the format.
#pragma once

#include <functional>
#include <optional>

#include "relief/cone.hpp"
#include "relief/image.hpp"

namespace relief {

/// Returns an RGB image with `bits` (8 or 16) per channel, and metadata for the format version, kind and wrap modes.
/// For 8 bits, the heights must be multiples of 257.
Image cone_map_to_image(const ConeMap& map, int bits = 16);

struct ConeFileOptions {
    ConeOptions cones;
    int bits = 0;              ///< 8 or 16; 0 selects the format's maximum
    bool half_floats = false;  ///< RG16F, for DDS and KTX2
    /// The cone search: find_cones, or a replacement such as the GPU search.
    std::function<ConeCodes(const HeightMap&, const ConeOptions&, const Progress&)> search = find_cones;
};

/// The bits per channel for the cone map file `name`. Throws if its format does not support `options`.
int get_cone_file_bits(const std::filesystem::path& name, const ConeFileOptions& options);

/// Quantizes each level's heights to the output precision, then computes its cones. Half floats are returned as f32.
std::vector<Image> bake_cone_levels(std::vector<HeightMap> levels, const ConeFileOptions& options,
                                    const Progress& progress = {});

/// Bakes and encodes a cone map. DDS and KTX2 files get the full mip chain.
std::string bake_cone_file(HeightMap heights, const std::filesystem::path& name, ConeFileOptions options,
                           const Progress& progress = {});

/// All fields are optional, since an engine's importer may strip the metadata.
struct ConeMapMetadata {
    std::optional<ConeKind> kind;
    std::optional<WrapModes> edge;
    std::optional<std::string> size;  ///< "WIDTHxHEIGHT" at bake time
};

/// Throws if the metadata has an unsupported format version.
ConeMapMetadata parse_cone_metadata(const Image& image, const std::filesystem::path& name);

/// Reads heights from R and cone ratios from G, rounded down to 8 bits. Throws if `image` has fewer than 3 channels,
/// or float values outside [0, 1].
ConeMap image_to_cone_map(const Image& image, const ConeOptions& options, const std::filesystem::path& name);

/// Decodes every mip level of a file, with max_height_value = 65535.
std::vector<ConeMap> decode_cone_mips(std::string_view bytes, const std::filesystem::path& name);

}  // namespace relief
