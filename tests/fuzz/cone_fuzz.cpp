// Fuzzes the cone map reader: metadata, mip levels and half floats.
#include "fuzzing.hpp"
#include "material/cone_file.hpp"

namespace relief::fuzz {

void fuzz_one_input(std::string_view bytes) {
    if (!is_within_texel_limit(decode_image_info(bytes, "input"), 1 << 10)) return;
    for (const ConeMap& level : decode_cone_mips(bytes, "input")) {
        require(level.cones.width == level.heights.width && level.cones.height == level.heights.height);
    }
}

}  // namespace relief::fuzz
