// A file may give each texture its own UV set and transform. A Mesh supports two such mappings.
#pragma once

#include "geometry/model.hpp"

namespace relief::mesh_import {

/// The mapping of a material's first texture becomes `uv`, and keeps its transform. The next distinct mapping becomes
/// `second_uv`, with its transform baked into the vertices. Any further mapping uses the one that has its UV set.
class UvSetMapping {
public:
    explicit UvSetMapping(const ModelMaterial& material);

    [[nodiscard]] bool uses_second_uv(const ModelTexture& map) const;
    void apply(Mesh& mesh) const;
    void apply(ModelMaterial& material) const;

private:
    std::optional<ModelTexture> first_;
    std::optional<ModelTexture> second_;
};

}  // namespace relief::mesh_import
