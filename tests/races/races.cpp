// Bakes batches that cover each of the baker's code paths, in the working directory.
#include <atomic>
#include <iostream>

#include "apps/demo/stone.hpp"
#include "relief/material.hpp"

int main() {
    using namespace relief;
    const Stone stone = make_stone(256);
    const Image heights = to_image(height_from_normal_map(stone.normal, "stone").heights);
    write_image("maps/normals_color.jpg", stone.color);
    write_image("maps/normals_normal.png", stone.normal);
    write_image("maps/odd_normal.tga", resize_image(stone.normal, 301, 173));
    write_image("maps/terraced_normal.tif", stone.normal);
    write_image("maps/terraced_height.png", convert_image(heights, 1, ComponentType::u8));
    write_image("maps/heights_height.png", resize_image(heights, 400, 400));

    std::atomic<int> report_count = 0;
    const Progress progress{.report = [&](std::string_view, float) { ++report_count; }};
    for (const BakeOptions& options : {BakeOptions{},
                                       {.surface = {.edge = WrapMode::clamp, .kind = ConeKind::conservative},
                                        .format = ImageFormat::dds,
                                        .max_size = 200},
                                       {.layout = OutputLayout::gems3}}) {
        for (const BatchItem& item : bake("maps", "baked", options, {}, progress).items) {
            if (!item.error.empty()) throw Error(item.error);
        }
    }
    std::cout << "Baked, with " << report_count << " progress reports.\n";
}
