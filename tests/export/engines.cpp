#include "export/engines.hpp"

#include <nlohmann/json.hpp>

#include "fixtures/paths.hpp"
#include "fixtures/process.hpp"

namespace relief::test {
namespace {
using nlohmann::json;

json to_json_array(const glm::dvec3& vector) {
    return {vector.x, vector.y, vector.z};
}

/// Runs `command` with the path of a JSON job appended. The client writes each request's image to its "output".
std::vector<Image> run_client(std::vector<std::string> command, const std::vector<RenderRequest>& requests) {
    const TempDirectory temp_directory;
    json job{{"size", render_size}, {"fov", render_fov}};
    for (const RenderRequest& request : requests) {
        job["requests"].push_back(
            {{"directory", request.directory.string()},
             {"name", request.name},
             {"eye", to_json_array(request.eye)},
             {"ortho", request.ortho},
             {"mirrored", request.mirrored},
             {"toLight", request.to_light ? to_json_array(*request.to_light) : json()},
             {"floor", request.floor_z ? json(*request.floor_z) : json()},
             {"standard", request.uses_standard_material},
             {"flipY", !request.uses_gltf_uvs},
             {"output", (temp_directory / (std::to_string(job["requests"].size()) + ".png")).string()}});
    }
    command.push_back(temp_directory.write("job.json", job.dump()));
    const ProcessResult result = run_program(command, {.working_directory = temp_directory.path()});
    if (result.exit_code != 0) throw std::runtime_error(result.out + result.err);
    std::vector<Image> images;
    for (const json& request : job["requests"]) images.push_back(read_image(request["output"].get<std::string>()));
    return images;
}

}  // namespace

std::vector<Image> render_in_engine(Engine engine, const std::vector<RenderRequest>& requests) {
    const std::filesystem::path clients = get_source_path("tests/export/clients");
    if (engine == Engine::three) return run_client({"node", clients / "three.js"}, requests);
    if (engine == Engine::ogre)
        return run_client({"xvfb-run", "-a", "/usr/bin/python3", clients / "ogre.py"}, requests);
    return render_as_effects(engine, requests);
}

}  // namespace relief::test
