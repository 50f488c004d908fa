#include "city/build/build.hpp"

#include <algorithm>
#include <format>
#include <fstream>
#include <numbers>

#include <glm/glm.hpp>

#include "base/hash.hpp"
#include "base/output_transaction.hpp"
#include "city/build/model_source.hpp"
#include "city/build/quadtree.hpp"
#include "city/format/camera_path.hpp"
#include "material/merge_toml.hpp"
#include "scene/scene_files.hpp"

namespace relief::city {
namespace {

namespace fs = std::filesystem;

constexpr const char* output_owner = "city";
constexpr const char* scene_name = "city.scene.toml";
constexpr const char* blocks_name = "city.blocks";
constexpr const char* sky_name = "sky.exr";
constexpr const char* attribution_name = "ATTRIBUTION.txt";

/// An afternoon sun in the south-west.
const glm::vec3 direction_to_sun = glm::normalize(glm::vec3(-0.62F, 0.6F, 0.5F));

/// An equirectangular clear sky without the sun's disc. Below the horizon, it is the light that streets reflect.
Image make_sky() {
    constexpr float pi = std::numbers::pi_v<float>;
    Image sky(256, 128, 3, ComponentType::f32);
    for (int y = 0; y < sky.height; ++y) {
        for (int x = 0; x < sky.width; ++x) {
            const glm::vec2 angle = (glm::vec2(x, y) + 0.5F) / 128.0F * pi;
            const glm::vec3 direction(-std::sin(angle.x) * std::sin(angle.y), std::cos(angle.y),
                                      std::cos(angle.x) * std::sin(angle.y));
            const glm::vec3 base_color =
                direction.y > 0 ? glm::vec3(0.14F, 0.27F, 0.52F) : glm::vec3(0.24F, 0.22F, 0.19F);
            const glm::vec3 glow =
                glm::vec3(0.4F, 0.33F, 0.2F) * std::exp(5 * (glm::dot(direction, direction_to_sun) - 1));
            sky.row<glm::vec3>(y)[x] =
                glow + glm::mix(base_color, glm::vec3(0.62F, 0.7F, 0.75F), std::exp(-4.5F * std::abs(direction.y)));
        }
    }
    return sky;
}

std::string make_scene_toml(const Layout& layout, const fs::path& output_directory) {
    Scene scene;
    scene.camera = make_overview_camera(layout.bounds);
    scene.city = output_directory / blocks_name;
    scene.environment.emplace().files = {output_directory / sky_name};
    scene.lighting.ambient = {0.06F, 0.045F, 0};
    scene.lighting.lights.push_back({.type = LightType::directional,
                                     .direction = -direction_to_sun,
                                     .color = {1, 0.9F, 0.72F},
                                     .intensity = 1.5F,
                                     .shadows = true});
    return "# Built by `relief city`. ATTRIBUTION.txt credits the data.\n" + to_toml(scene, output_directory);
}

GeometrySource read_source(const fs::path& file, const BuildOptions& options, const Progress& progress,
                           BuildReport& report) {
    if (is_model_file(file)) {
        progress.update("Reading", 0);
        Model model = import_model(file, {.optimize = false});
        const glm::vec3 max_extent = glm::max(glm::abs(model.bounds.min), glm::abs(model.bounds.max));
        if (!(std::max({max_extent.x, max_extent.y, max_extent.z}) <= max_city_extent)) {
            throw Error(file,
                        "extends more than 200 km from its origin, where 32-bit positions are too coarse; recenter it");
        }
        for (const ModelMaterial& material : model.materials) {
            if (!material.undefined_reason.empty()) report.missing_materials.insert(material.undefined_reason);
        }
        report.building_count = model.instances.size();
        return make_geometry_source(std::move(model), progress);
    }
    Footprints footprints = read_footprints(file, options.footprints, progress);
    GeometrySource source = make_geometry_source(footprints, options.materials, progress);
    report.building_count = footprints.items.size();
    report.attribution = footprints.attribution;
    report.warnings = footprints.warnings;
    report.center_lon_lat = footprints.center_lon_lat;
    return source;
}

std::string format_attribution(const std::string& source_name, const std::string& attribution) {
    return std::format("This city was built from {}.\n{}\n", source_name,
                       attribution.empty() ? "That file credits no one." : attribution);
}

/// Release 0.1.0 wrote no manifest, but what it generated for the other three files follows from city.blocks.
void adopt_legacy_city(OutputManifest& manifest, const std::string& sky_file) {
    if (manifest.contains(blocks_name)) return;
    const fs::path& directory = manifest.get_directory();
    std::optional<CityFile> city;
    try {
        city.emplace(directory / blocks_name);
    } catch (const Error&) {
        return;  // there is no earlier city, so any existing file is foreign
    }
    manifest.adopt(output_owner, blocks_name, {hash_file(directory / blocks_name)});
    manifest.adopt(output_owner, sky_name, {hash_bytes(sky_file)});
    const std::string scene = make_scene_toml(city->get_layout(), directory);
    manifest.adopt(output_owner, scene_name, {hash_bytes(scene), scene});

    std::string first_line;
    std::getline(std::ifstream(directory / attribution_name), first_line);
    const std::size_t name_offset = std::min(first_line.size(), format_attribution("\t", "").find('\t'));
    const std::string source_name = first_line.substr(name_offset, first_line.rfind('.') - name_offset);
    manifest.adopt(output_owner, attribution_name,
                   {hash_bytes(format_attribution(source_name, city->get_table().attribution))});
}

}  // namespace

BuildReport build_city(const fs::path& source_file, const fs::path& output_directory, const BuildOptions& options,
                       const Progress& progress) {
    BuildReport report{.scene_file = output_directory / scene_name};
    OutputManifest manifest(output_directory, {options.force, std::make_shared<InputFiles>(std::set{source_file})},
                            progress);
    const std::string sky_file = encode_image(make_sky(), sky_name, {.half_floats = true});
    adopt_legacy_city(manifest, sky_file);
    OutputTransaction transaction(manifest, output_owner);
    for (const char* name : {scene_name, attribution_name, sky_name}) transaction.check_writable(name);
    CityWriter writer(transaction.stage(blocks_name), output_directory / blocks_name);

    const GeometrySource source = read_source(source_file, options, progress, report);
    if (source.primitive_bounds.empty()) {
        std::string message = "contains no buildings";
        for (const std::string& line : report.warnings.format_messages()) message += "; " + line;
        throw Error(source_file, message);
    }
    if (!report.attribution.empty() && !options.attribution.empty()) report.attribution += "; ";
    report.attribution += options.attribution;

    TableOfContents table = write_quadtree(source, writer, progress);
    table.attribution = report.attribution;
    report.node_count = table.nodes.size();
    writer.finish(table);
    transaction.write(sky_name, sky_file);
    transaction.write(attribution_name, format_attribution(source_file.filename().string(), report.attribution));
    const std::string scene = make_scene_toml(table.layout, output_directory);
    transaction.write_merged(scene_name, scene, make_toml_merge_options(scene, report.scene_file));
    report.output_warnings = transaction.commit();
    return report;
}

}  // namespace relief::city
