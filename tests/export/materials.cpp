#include "export/materials.hpp"

#include <algorithm>
#include <cmath>

namespace relief::test {
namespace {

constexpr int ramp_size = 256;

}  // namespace

HeightMap make_height_map(int width, int height, const std::function<double(double u, double v)>& function) {
    HeightMap heights(width, height);
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            heights(x, y) = std::lround(65535 * std::clamp(function((x + 0.5) / width, (y + 0.5) / height), 0.0, 1.0));
        }
    }
    return heights;
}

HeightMap make_pit(int width, int height) {
    return make_height_map(width, height, [](double u, double v) {
        if (u < 0.15 || u > 0.9 || v < 0.1 || v > 0.8) return 1.0;
        if (std::hypot(u - 0.4, v - 0.6) < 0.05) return 0.8;
        return std::max(v < 0.25 ? 0.6 : 0.0, (u - 0.7) * 5);
    });
}

HeightMap make_disc() {
    return make_height_map(128, 128, [](double u, double v) { return (0.35 - std::hypot(u - 0.5, v - 0.5)) / 0.15; });
}

void write_uv_encoding_maps(const std::filesystem::path& directory) {
    Image ramp(ramp_size, ramp_size, 3);
    Image blue(4, 4, 3);
    for (int y = 0; y < ramp_size; ++y) {
        for (int x = 0; x < ramp_size; ++x) {
            ramp.row(y)[3 * x] = x;
            ramp.row(y)[3 * x + 1] = y;
        }
    }
    set_channel(blue, 2, Array2D<std::uint8_t>(4, 4, 255));
    write_image(directory / "emission.png", ramp);
    write_image(directory / "color.png", blue);
}

std::array<double, 2> decode_uv(const Image& image, int x, int y) {
    return {(255 * image.at(x, y, 0) + 0.5) / ramp_size, (255 * image.at(x, y, 1) + 0.5) / ramp_size};
}

ProcessResult run_export(const std::filesystem::path& source, Engine engine, const std::filesystem::path& directory,
                         const std::vector<std::string>& extra_arguments) {
    std::vector<std::string> arguments{"export", source, "--to", std::string(to_string(engine)), "-o", directory};
    arguments.insert(arguments.end(), extra_arguments.begin(), extra_arguments.end());
    return run_relief(arguments);
}

}  // namespace relief::test
