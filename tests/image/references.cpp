#include "references.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#define STB_IMAGE_IMPLEMENTATION
#include <stb/stb_image.h>

#include "base/files.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace fs = std::filesystem;

Image read_with_stb(const fs::path& path) {
    const bool floats = stbi_is_hdr(path.c_str()) != 0;
    int width = 0;
    int height = 0;
    void* samples = floats ? static_cast<void*>(stbi_loadf(path.c_str(), &width, &height, nullptr, 4))
                           : stbi_load_16(path.c_str(), &width, &height, nullptr, 4);
    if (samples == nullptr) throw Error(path, stbi_failure_reason());
    Image image(width, height, 4, floats ? ComponentType::f32 : ComponentType::u16);
    std::memcpy(image.bytes.data(), samples, image.bytes.size());
    stbi_image_free(samples);
    return image;
}

void run_python(const std::string& script, const std::vector<fs::path>& paths) {
    std::vector<std::string> command{"/usr/bin/python3", "-c",
                                     "import sys\nfrom PIL import Image\npaths = sys.argv[1:]\n" + script};
    command.insert(command.end(), paths.begin(), paths.end());
    const ProcessResult result = run_program(command);
    EXPECT_EQ(result.exit_code, 0) << result.err;
}

std::vector<Image> read_with_pillow(const std::vector<fs::path>& paths) {
    const TempDirectory temp_directory;
    std::vector<fs::path> arguments = paths;
    arguments.push_back(temp_directory.path());
    run_python(R"(
for i, path in enumerate(paths[:-1]):
    image = Image.open(path).convert("RGBA")
    open(f"{paths[-1]}/{i}", "wb").write(image.width.to_bytes(4, "little") + image.tobytes()))",
               arguments);
    std::vector<Image> images;
    for (std::size_t i = 0; i < paths.size(); ++i) {
        const std::string bytes = read_file(temp_directory / std::to_string(i));
        int width = 0;
        std::memcpy(&width, bytes.data(), 4);
        Image& image = images.emplace_back(width, static_cast<int>(bytes.size() - 4) / 4 / width, 4);
        image.bytes.assign(bytes.begin() + 4, bytes.end());
    }
    return images;
}

Image make_noise_image(int width, int height, int channels, ComponentType component_type) {
    std::mt19937 random(width + height);
    Image image(width, height, channels, component_type);
    if (component_type == ComponentType::f32) {
        std::generate(image.row<float>(0), image.row<float>(height),
                      [&] { return std::uniform_real_distribution<float>(-2, 2)(random); });
    } else {
        std::ranges::generate(image.bytes, std::ref(random));
    }
    return image;
}

float compute_max_difference_8bit(const Image& first, const Image& second) {
    if (first.width != second.width || first.height != second.height) return INFINITY;
    const Image a = convert_image(first, 4, ComponentType::f32);
    const Image b = convert_image(second, 4, ComponentType::f32);
    const auto* values = a.row<float>(0);
    const auto* others = b.row<float>(0);
    float max_difference = 0;
    for (std::size_t i = 0, count = a.bytes.size() / 4; i < count; ++i) {
        const float difference = std::fabs(values[i] - others[i]);
        if (std::isnan(difference)) return INFINITY;
        max_difference = std::fmax(max_difference, difference);
    }
    return 255 * max_difference;
}

}  // namespace relief::test
