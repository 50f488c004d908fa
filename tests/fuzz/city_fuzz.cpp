// Fuzzes the city.blocks reader and LOD selection. The seeds' chunks are uncompressed and have no checksum.
#include "city/format/camera_path.hpp"
#include "city/runtime/lod_selection.hpp"
#include "fuzzing.hpp"

namespace relief::fuzz {

void fuzz_one_input(std::string_view bytes) {
    using namespace city;
    const CityFile file(write_input_file(bytes, "input.blocks"));
    const LodView view{{0, 2, 0}, 1e-3F, 0, [](const Aabb&) { return true; }};
    for (const ViewOptions& options :
         {ViewOptions{FarLodMode::meshes, 1e9F}, {.far = FarLodMode::blocks, .error = 0, .is_streaming = true}}) {
        const LodSelection selection(file, view, options, {1 << 20, 100});
        for (const Resource resource : selection.get_required_resources()) {
            require(resource.get_gpu_bytes(file) ==
                    (resource.representation ? file.read_node(resource.index, *resource.representation).get_gpu_bytes()
                                             : file.read_texture_set(resource.index).get_gpu_bytes()));
        }
        // A model's node may have no children, in which case no tile is selected.
        require(!selection.get_tiles([](Resource) { return true; }).empty() || file.get_layout().has_ground == 0);
    }
    std::ignore = CameraPaths(file).get_camera(CameraPathType::descent, 30);
}

}  // namespace relief::fuzz
