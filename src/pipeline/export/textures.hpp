#pragma once

#include "pipeline/export/maps.hpp"
#include "pipeline/export/target.hpp"

namespace relief::exporting {

struct TextureFile {
    std::string slot;  ///< cone, cone_mips, color, normal, orm, emission or height
    TextureMemory memory;
    std::string bytes;
    bool is_exact = false;  ///< the engine must not compress or resize it
};

/// The cone map is the first element.
std::vector<TextureFile> encode_textures(const ExportMaps& maps, const Target& target, const Progress& progress);

/// The single texture of `--plain`, and one sentence of usage instructions for the engine.
std::pair<TextureFile, std::string> encode_plain(const ExportMaps& maps, Engine engine);

}  // namespace relief::exporting
