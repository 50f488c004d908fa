// Substitutes for engines that cannot run in the tests: Relief renders their exported shaders as user effects.
#include <algorithm>
#include <format>

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "export/engines.hpp"
#include "fixtures/process.hpp"
#include "support/rendering.hpp"

namespace relief::test {
namespace fs = std::filesystem;
namespace {

std::string to_toml_array(const glm::dvec3& vector) {
    return std::format("[{}, {}, {}]", vector.x, vector.y, vector.z);
}

/// Unity's texture origin is at the bottom.
void flip_vertically(const fs::path& file) {
    Image image = read_image(file);
    for (int y = 0; y < image.height / 2; ++y)
        std::swap_ranges(image.row(y), image.row(y + 1), image.row(image.height - 1 - y));
    write_image(file, image);
}

/// Copies an export and the harness shaders to `directory`, and writes an effect file for them.
void import_export(Engine engine, const RenderRequest& request, const fs::path& directory) {
    const fs::path clients = get_source_path("tests/export/clients");
    fs::copy(request.directory, directory);
    fs::copy(clients, directory);
    if (engine == Engine::unreal) {
        const ProcessResult result =
            run_program({"/usr/bin/python3", "-B", "import_material.py"}, {.working_directory = directory});
        if (result.exit_code != 0) throw std::runtime_error(result.err);
        write_file(directory / "custom_node.hlsl", result.out);
    }

    const nlohmann::json report = nlohmann::json::parse(request.export_json);
    const WrapModes wrap_modes = *parse_wrap_modes(report["edge"].get<std::string>());
    const bool is_glsl = engine == Engine::glsl || engine == Engine::godot;
    std::string effect = std::format("fragment = 'harness.{}'\nstate.address = ['{}', '{}']\n",
                                     is_glsl ? "frag" : "hlsl", to_string(wrap_modes.u), to_string(wrap_modes.v));
    effect +=
        std::format("defines = {{ ENGINE_{} = 1, DEPTH = {}, EDGE_U = {}, EDGE_V = {} }}\n[maps]\n", to_string(engine),
                    report["depth"].dump(), static_cast<int>(wrap_modes.u), static_cast<int>(wrap_modes.v));
    for (const nlohmann::json& texture : report["textures"]) {
        const fs::path file = texture["file"].get<std::string>();
        const std::string slot = file.stem();
        if (engine == Engine::unity) flip_vertically(directory / file);
        effect += std::format("{}_map = {{ file = '{}', kind = '{}', filter = 'linear' }}\n", slot, file.string(),
                              slot == "color" || slot == "emission" ? "color" : "data");
    }
    write_file(directory / "harness.effect.toml", effect);
}

std::string make_scene_toml(const RenderRequest& request, const std::string& directory) {
    std::string scene = std::format("ambient = 0\n[camera]\nposition = {}\nup = [0, 0, 1]\nfar = 20\n{} = {}\n",
                                    to_toml_array(request.eye), request.ortho > 0 ? "ortho" : "fov",
                                    request.ortho > 0 ? request.ortho : render_fov);
    scene += std::format(
        "[[entity]]\nmesh = 'quad'\nmaterial.effect = '{}/harness.effect.toml'\n"
        "material.params = {{ to_light = {}, mirror = {} }}\n",
        directory, to_toml_array(request.to_light.value_or(glm::dvec3(0, 0, -1))), request.mirrored ? -1 : 1);
    if (!request.floor_z) return scene;
    return scene + std::format(
                       "[[entity]]\nmesh = 'quad'\nscale = 3\nposition = [0, 0, {}]\n"
                       "material.params = {{ shading = 'unlit', color = [0, 0, 1] }}\n",
                       *request.floor_z);
}

}  // namespace

std::vector<Image> render_as_effects(Engine engine, const std::vector<RenderRequest>& requests) {
    const TempDirectory temp_directory;
    std::map<fs::path, std::string> imported;
    std::vector<Image> images;
    for (const RenderRequest& request : requests) {
        const auto [entry, is_new] = imported.try_emplace(request.directory, std::to_string(imported.size()));
        if (is_new) import_export(engine, request, temp_directory / entry->second);
        const Image linear = render_scene_text(
            temp_directory, make_scene_toml(request, entry->second),
            {.width = render_size, .height = render_size, .show = render::DebugView::linear, .samples = 1});
        images.push_back(convert_image(linear, 3, ComponentType::u8, ColorSpace::srgb));
    }
    return images;
}

}  // namespace relief::test
