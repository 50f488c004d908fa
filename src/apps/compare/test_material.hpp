#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "heightfield/trace/method.hpp"
#include "relief/image.hpp"

namespace relief {

/// A material to compare the methods on, with both relaxed and conservative cone maps.
struct TestMaterial {
    /// Computes the conservative cone map from the heights of `relaxed_map`.
    TestMaterial(std::string material_name, ConeMap relaxed_map, float relief_depth, const Progress& progress = {});

    std::string name;
    ConeMap relaxed;
    ConeMap conservative;
    float depth;
    std::vector<Image> color;  ///< mip chain; empty if the material has no color map

    [[nodiscard]] const ConeMap& get_cone_map(Method method) const {
        return get_cone_kind(method) == ConeKind::relaxed ? relaxed : conservative;
    }
};

/// `material` is a material file, directory, zip archive or single map. `depth` overrides the material's depth.
TestMaterial load_test_material(const std::filesystem::path& material, std::optional<float> depth,
                                const Progress& progress);

}  // namespace relief
