#include <cmath>
#include <format>

#include <assimp/Exporter.hpp>
#include <assimp/Importer.hpp>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include "bench.hpp"
#include "fixtures/paths.hpp"
#include "geometry/model.hpp"
#include "grid_obj.hpp"
#include "relief/error.hpp"

namespace relief::bench {
namespace {
namespace fs = std::filesystem;

std::string make_hills_obj(int resolution) {
    return make_grid_obj(resolution,
                         [](glm::dvec2 uv) { return glm::dvec3(uv, std::sin(20 * uv.x) * std::cos(13 * uv.y) / 20); });
}

/// Requests equivalent processing from assimp: triangulation, normals, tangents, welding and vertex cache optimization.
void import_with_assimp(const fs::path& file) {
    constexpr unsigned steps = aiProcess_Triangulate | aiProcess_GenSmoothNormals | aiProcess_CalcTangentSpace |
                               aiProcess_JoinIdenticalVertices | aiProcess_ImproveCacheLocality;
    Assimp::Importer importer;
    if (importer.ReadFile(file.string(), steps) == nullptr) throw Error(file, importer.GetErrorString());
}

void compare_import(const fs::path& file, int run_count) {
    std::size_t triangle_count = 0;
    for (const Mesh& mesh : import_model(file).meshes) triangle_count += mesh.indices.size() / 3;
    const double baseline_seconds = measure_min_seconds(run_count, [&] { import_with_assimp(file); });
    const double relief_seconds = measure_min_seconds(run_count, [&] { import_model(file); });
    print_row({file.filename().string(), std::to_string(triangle_count), std::format("{:.2f}", baseline_seconds * 1000),
               std::format("{:.2f}", relief_seconds * 1000),
               std::format("{:.1f}×", baseline_seconds / relief_seconds)});
}

void measure_import() {
    require_data({"gltf"});
    print_header({"model", "triangles", "assimp, ms", "Relief, ms", "gain"});
    compare_import(test::get_data_path("gltf/BoxTextured/glTF-Binary/BoxTextured.glb"), 10);
    compare_import(test::get_data_path("gltf/NormalTangentTest/glTF/NormalTangentTest.gltf"), 10);
    const test::TempDirectory temp_directory;
    for (const int resolution : {160, 500}) {
        const fs::path obj = temp_directory.write("hills.obj", make_hills_obj(resolution));
        compare_import(obj, 2);
        Assimp::Importer importer;
        const aiScene* const scene =
            importer.ReadFile(obj.string(), aiProcess_Triangulate | aiProcess_JoinIdenticalVertices);
        for (const auto& [format, name] : {std::pair("glb2", "hills.glb"), {"plyb", "hills.ply"}}) {
            Assimp::Exporter exporter;
            if (exporter.Export(scene, format, (temp_directory / name).string()) != AI_SUCCESS)
                throw Error(exporter.GetErrorString());
            compare_import(temp_directory / name, 2);
        }
    }
}

const BenchmarkRegistration importing("mesh-import", "Importing a model, versus assimp", measure_import);

}  // namespace
}  // namespace relief::bench
