#include "overview/inputs.hpp"

#include <cmath>
#include <format>
#include <numbers>
#include <random>

#include <glm/glm.hpp>

#include "base/parallel.hpp"
#include "grid_obj.hpp"
#include "heightfield/normal_image.hpp"

namespace relief::bench {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

/// Tileable value noise.
class ValueNoise {
public:
    ValueNoise(int resolution, std::mt19937& random) : values_(resolution, resolution) {
        for (float& value : values_.texels) value = std::uniform_real_distribution(-1.0F, 1.0F)(random);
    }

    [[nodiscard]] float sample(glm::vec2 uv) const {
        const int resolution = values_.width;
        const glm::vec2 position = uv * static_cast<float>(resolution);
        const glm::ivec2 min(position);
        const glm::ivec2 max = (min + 1) % resolution;
        const glm::vec2 weight = glm::smoothstep(0.0F, 1.0F, position - glm::vec2(min));
        return glm::mix(glm::mix(values_(min.x, min.y), values_(max.x, min.y), weight.x),
                        glm::mix(values_(min.x, max.y), values_(max.x, max.y), weight.x), weight.y);
    }

private:
    Array2D<float> values_;
};

/// Turbulence: a sum of absolute noise octaves, down to a wavelength of a few texels.
HeightMap make_rock_heights(int width, int height, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<ValueNoise> octaves;
    for (int resolution = 7; resolution < height / 2; resolution = 2 * resolution - 1)
        octaves.emplace_back(resolution, random);
    HeightMap heights(width, height);
    parallel_each(height, [&](int y) {
        for (int x = 0; x < width; ++x) {
            float sum = 0;
            float weight = 0.5F;
            for (const ValueNoise& octave : octaves) {
                sum += weight * std::abs(octave.sample(glm::vec2(x, y) / glm::vec2(width, height)));
                weight /= 2;
            }
            heights(x, y) = static_cast<std::uint16_t>(65535 * sum);
        }
    });
    normalize_heights(heights);
    return heights;
}

int get_grid_resolution(int count) {
    return static_cast<int>(std::ceil(std::sqrt(count)));
}

}  // namespace

RockMaterial make_rock(int width, int height, unsigned seed) {
    const HeightMap heights = make_rock_heights(width, height, seed);
    RockMaterial rock{.color = Image(width, height, 3),
                      .normals = convert_image(to_image(normals_from_height(heights, 0.04F, {})), 3, ComponentType::u8),
                      .heights = to_image(heights)};
    for (std::size_t i = 0; i < rock.color.bytes.size(); ++i) {
        rock.color.bytes[i] = 70 - 15 * (i % 3) + heights.texels[i / 3] / 500 + rock.normals.bytes[i / 3 * 3] / 8;
    }
    return rock;
}

void write_rock(const std::filesystem::path& directory, const RockMaterial& rock) {
    write_image(directory / "rock_color.jpg", rock.color);
    write_image(directory / "rock_normal.png", rock.normals);
    write_image(directory / "rock_height.png", rock.heights);
}

std::string make_torus_obj(int triangle_count) {
    return make_grid_obj(get_grid_resolution(triangle_count / 2), [](glm::dvec2 uv) {
        const double tube_radius = 0.3 + 0.04 * std::sin(9 * two_pi * uv.x) * std::sin(5 * two_pi * uv.y);
        const double radius = 1 + tube_radius * std::cos(two_pi * uv.y);
        return glm::dvec3(radius * std::sin(two_pi * uv.x), tube_radius * std::sin(two_pi * uv.y),
                          radius * std::cos(two_pi * uv.x));
    });
}

std::string make_entity_scene(int entity_count) {
    const int resolution = get_grid_resolution(entity_count);
    std::string text = "ambient = [0.1, 0.1, 0.1]\n";
    for (int i = 0; i < entity_count; ++i) {
        text += std::format(
            "[[entity]]\nmesh = '{}'\nposition = [{}, 0, {}]\nrotation = [0, {}, 0]\n"
            "material.params.color = [0.8, {}, 0.3]\n",
            i % 10 == 0 ? "sphere" : "box", 2 * (i % resolution), 2 * (i / resolution), i * 37 % 360, i % 8 / 8.0);
        if (i % 50 != 0) continue;
        text += std::format("[[light]]\nposition = [{}, 4, {}]\nrange = 16\n", 2 * (i * 13 / 7 % resolution),
                            2 * (i / resolution));
    }
    return text;
}

std::string make_city_geojson(int building_count) {
    constexpr std::array<glm::dvec2, 7> outline{{{-1, -1}, {1, -1}, {1, 0}, {0.2, 0}, {0.2, 1}, {-1, 1}, {-1, -1}}};
    constexpr glm::dvec2 meters_per_degree{73'000, 111'200};
    const int resolution = get_grid_resolution(building_count);
    std::mt19937 random(building_count);
    const auto get_uniform_random = [&](double min, double max) {
        return std::uniform_real_distribution(min, max)(random);
    };
    std::string features;
    for (int i = 0; i < building_count; ++i) {
        const glm::dvec2 center(34 * (i % resolution), 34 * (i / resolution));
        const glm::dvec2 half_extent{get_uniform_random(5, 11), get_uniform_random(5, 11)};
        const double angle = get_uniform_random(0, two_pi);
        const glm::dmat2 rotation(std::cos(angle), std::sin(angle), -std::sin(angle), std::cos(angle));
        std::string ring;
        for (const glm::dvec2 corner : outline) {
            const glm::dvec2 degrees = (center + rotation * (corner * half_extent)) / meters_per_degree;
            ring += std::format("{}[{:.7f},{:.7f}]", ring.empty() ? "" : ",", 2 + degrees.x, 49 + degrees.y);
        }
        features += std::format(
            R"({}{{"type":"Feature","properties":{{"height":{:.1f}}},"geometry":{{"type":"Polygon","coordinates":[[{}]]}}}})",
            i == 0 ? "" : ",\n", 6 + 54 * std::pow(get_uniform_random(0, 1), 4), ring);
    }
    return R"({"type":"FeatureCollection","features":[)" + features + "]}\n";
}

}  // namespace relief::bench
