// Every combination of the standard effect's options must be valid. Tested pairwise, plus a random sample.
#include <algorithm>
#include <format>
#include <random>

#include "support/render_fixture.hpp"

namespace relief::test {
namespace {

/// TOML lines for the material's parameters, its maps and the scene.
struct OptionValue {
    std::string params;
    std::string maps;
    std::string scene;
};

OptionValue make_map_option(const std::string& name, const std::string& file = "bumps.png") {
    return {.maps = std::format("{} = '{}'", name, file)};
}

std::vector<OptionValue> make_enum_options(const std::string& name, const std::vector<std::string>& values) {
    std::vector<OptionValue> choices;
    choices.reserve(values.size());
    for (const std::string& value : values) choices.push_back({std::format("{} = '{}'", name, value)});
    return choices;
}

const std::string point_light = "{ position = [0.5, 0.5, 2], attenuation = [1, 0.1, 0.1], range = 9 }";

const std::vector<std::vector<OptionValue>> options{
    make_enum_options("method", {"flat", "normal", "offset", "binary", "linear", "cone-step", "relaxed", "cone"}),
    make_enum_options("shading", {"unlit", "lambert", "blinn-phong", "pbr"}),
    make_enum_options("alpha", {"opaque", "test", "blend"}),
    make_enum_options("edge", {"wrap", "clamp", "clip"}),
    {{},
     {.scene = "light = [{ position = [1, 0, 2], shadows = true }]"},
     {.scene = std::format("light = [{0}, {0}, {0}, {0}, {0}]", point_light)}},
    {{}, {.scene = "environment = 'bumps.png'"}},
    {{}, {"uv_scale = [2, -1]"}, {"tile_size = 0.7"}},
    {{}, make_map_option("specular"), {"specular_from_alpha = true"}, {"specular = 0"}},
    {{}, make_map_option("color")},
    {{}, make_map_option("normal", "normal.png")},
    {{}, make_map_option("height")},
    {{}, make_map_option("occlusion")},
    {{}, make_map_option("emission")},
    {{}, make_map_option("roughness")},
    {{}, make_map_option("metallic")},
    {{}, make_map_option("opacity")},
    {{}, make_map_option("detail_color")},
    {{}, make_map_option("detail_normal", "normal.png")},
    {{}, make_map_option("detail_height")},
    {{}, {"vertex_color = true"}},
    {{}, {"ambient = 0"}},
    {{}, {"diffuse = 0"}},
    {{}, {"reflectivity = 0.5"}},
    {{}, {"double_sided = true"}},
};

using Combination = std::vector<int>;

Combination make_random_combination(std::mt19937& random) {
    Combination combination;
    combination.reserve(options.size());
    for (const auto& choices : options) combination.push_back(static_cast<int>(random() % choices.size()));
    return combination;
}

/// Greedy pairwise covering: each combination is changed one option at a time to cover the most uncovered pairs.
std::vector<Combination> make_pairwise_cover(std::mt19937& random) {
    const int count = static_cast<int>(options.size());
    std::vector<char> is_uncovered(std::size_t{64} * count * count);
    const auto get_pair_flag = [&](int a, int value_a, int b, int value_b) -> char& {
        return is_uncovered[(a * 8 + value_a) * count * 8 + b * 8 + value_b];
    };
    for (int a = 0; a < 8 * count; ++a) {
        for (int b = 0; b < 8 * count; ++b) {
            get_pair_flag(a / 8, a % 8, b / 8, b % 8) = static_cast<char>(
                a / 8 != b / 8 && a % 8 < std::ssize(options[a / 8]) && b % 8 < std::ssize(options[b / 8]));
        }
    }
    std::vector<Combination> cover;
    for (auto uncovered = is_uncovered.begin();
         (uncovered = std::ranges::find(is_uncovered, 1)) != is_uncovered.end();) {
        Combination& next = cover.emplace_back(make_random_combination(random));
        const int first = static_cast<int>(uncovered - is_uncovered.begin()) / (8 * count);
        const int second = static_cast<int>(uncovered - is_uncovered.begin()) % (8 * count);
        next[first / 8] = first % 8;
        next[second / 8] = second % 8;
        for (int step = 0; step < 3 * count; ++step) {
            const int a = step % count;
            std::vector<int> gains(options[a].size());
            for (int choice = 0; choice < std::ssize(gains); ++choice) {
                for (int b = 0; b < count; ++b) gains[choice] += get_pair_flag(a, choice, b, next[b]);
            }
            if (a != first / 8 && a != second / 8)
                next[a] = static_cast<int>(std::ranges::max_element(gains) - gains.begin());
        }
        for (int i = 0; i < count * count; ++i)
            get_pair_flag(i / count, next[i / count], i % count, next[i % count]) = 0;
    }
    return cover;
}

TEST_F(RenderFixture, PairwiseAndRandomOptionCombinationsRenderFiniteColors) {
    write_texture("bumps.png", 16, 16,
                  [](float u, float v) { return glm::vec4(0.8 + 0.2 * std::sin(6.3 * u) * std::sin(6.3 * v)); });
    write_texture("normal.png", 16, 16,
                  [](float u, float) { return glm::vec4(0.5 + 0.1 * std::sin(6.3 * u), 0.5, 0.99, 1); });
    std::mt19937 random(5);
    std::vector<Combination> combinations = make_pairwise_cover(random);
    for (int i = 0; i < 6; ++i) combinations.push_back(make_random_combination(random));
    for (const Combination& combination : combinations) {
        OptionValue merged;
        for (std::size_t i = 0; i < options.size(); ++i) {
            const OptionValue& choice = options[i][combination[i]];
            merged.params += choice.params + "\n";
            merged.maps += choice.maps + "\n";
            merged.scene += choice.scene + "\n";
        }
        const std::string scene = std::format(
            "ambient = 0.2\n{}[[entity]]\nmesh = 'sphere'\nscale = 1.5\n[entity.material.params]\n{}"
            "[entity.material.maps]\n{}",
            merged.scene, merged.params, merged.maps);
        SCOPED_TRACE(scene);
        const Image image = render_scene(scene);
        const std::span<const float> values(image.row<float>(0), image.row<float>(image.height));
        EXPECT_TRUE(std::ranges::all_of(values, [](float value) { return value >= 0 && value < 1e4; }));
        if (!merged.params.contains("ambient = 0")) {
            EXPECT_GT(image.at(32, 32, 0), 0);
        }
    }
}

}  // namespace
}  // namespace relief::test
