// Fuzzes the zip reader and the grouping of its entries into materials.
#include "fuzzing.hpp"
#include "relief/material.hpp"

namespace relief::fuzz {

void fuzz_one_input(std::string_view bytes) {
    for (const MaterialSource& material : find_materials(write_input_file(bytes, "input.zip"))) {
        require(!material.name.empty());
        for (const std::filesystem::path& path : {material.name, material.directory}) {
            require(path.is_relative() && !path.lexically_normal().string().starts_with("../") && path != "..");
        }
        for (const auto& [slot, map] : material.maps) static_cast<void>(map.file.read());
    }
}

}  // namespace relief::fuzz
