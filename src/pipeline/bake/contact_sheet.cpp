#include "pipeline/bake/contact_sheet.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include <stb/stb_easy_font.h>

#include "image/components.hpp"
#include "material/height_file.hpp"
#include "material/names.hpp"

namespace relief {
namespace {

using Color = std::array<std::uint8_t, 3>;

constexpr int thumbnail_size = 160;
constexpr int margin = 6;
constexpr int line_height = 11;
constexpr int caption_lines = 4;
constexpr int tile_width = thumbnail_size + 2 * margin;
constexpr int tile_height = thumbnail_size + 3 * margin + caption_lines * line_height;

enum class TileStatus { failed, has_warnings, ok };
constexpr std::array<Color, 3> tile_colors{{{120, 28, 28}, {112, 78, 10}, {38, 40, 44}}};
constexpr Color text_color{240, 240, 240};

TileStatus get_tile_status(const BatchItem& item) {
    if (!item.error.empty()) return TileStatus::failed;
    return item.report.warnings.empty() ? TileStatus::ok : TileStatus::has_warnings;
}

void fill_rect(Image& sheet, int left, int top, int right, int bottom, Color color) {
    for (int y = top; y < std::min(bottom, sheet.height); ++y) {
        for (int x = left; x < std::min(right, sheet.width); ++x) std::ranges::copy(color, sheet.row(y) + 3 * x);
    }
}

/// Replaces each non-ASCII or control character with '?', since the font is ASCII only.
std::string to_ascii(std::string text) {
    std::erase_if(text, [](unsigned char character) { return (character & 0xc0) == 0x80; });
    std::ranges::replace_if(text, [](unsigned char character) { return character < ' ' || character > '~'; }, '?');
    return text;
}

bool fits_tile_width(std::string text) {
    return stb_easy_font_width(text.data()) <= thumbnail_size;
}

void draw_line(Image& sheet, int left, int top, std::string text) {
    struct GlyphVertex {
        float x, y, z, color;
    };
    std::vector<std::array<GlyphVertex, 4>> quads(16 * text.size());
    quads.resize(stb_easy_font_print(left, top, text.data(), nullptr, quads.data(), quads.size() * sizeof quads[0]));
    for (const auto& quad : quads) fill_rect(sheet, quad[0].x, quad[0].y, quad[2].x, quad[2].y, text_color);
}

/// Wraps `text` to at most `max_lines` lines, at spaces where possible.
void draw_text(Image& sheet, int left, int top, int max_lines, std::string text) {
    for (int line = 0; line < max_lines && !text.empty(); ++line) {
        std::size_t length = 1;
        while (length < text.size() && fits_tile_width(text.substr(0, length + 1))) ++length;
        if (const std::size_t space = text.rfind(' ', length); length < text.size() && space <= length)
            length = space + 1;
        draw_line(sheet, left, top + line * line_height, text.substr(0, length));
        text.erase(0, length);
    }
}

void draw_tile(Image& sheet, int left, int top, const BatchItem& item) {
    const TileStatus status = get_tile_status(item);
    fill_rect(sheet, left + 1, top + 1, left + tile_width - 1, top + tile_height - 1,
              tile_colors.at(static_cast<int>(status)));
    left += margin;
    top += margin;
    const int caption_top = top + thumbnail_size + margin;
    std::string name = to_ascii(item.source.name.generic_string());
    name.erase(0, name.size() - std::min<std::size_t>(name.size(), thumbnail_size));  // glyphs are over 1 pixel wide
    while (!fits_tile_width(name)) name.replace(0, 3, "..");                          // names tend to differ at the end
    draw_line(sheet, left, caption_top, name);
    if (status == TileStatus::failed)
        return draw_text(sheet, left, top, thumbnail_size / line_height, to_ascii(item.error));

    const BakeReport& report = item.report;
    const Image thumbnail = convert_image(report.thumbnail, 3, ComponentType::u8);
    for (int y = 0; y < std::min(thumbnail.height, thumbnail_size); ++y) {
        std::copy_n(thumbnail.row(y), 3 * std::min(thumbnail.width, thumbnail_size), sheet.row(top + y) + 3 * left);
    }
    draw_text(sheet, left, caption_top + line_height, 1,
              std::format("{}, {:.3f}, {}", to_string(report.normal_convention), report.depth, to_string(report.edge)));
    if (status == TileStatus::has_warnings)
        draw_text(sheet, left, caption_top + 2 * line_height, 2, report.warnings.front());
}

}  // namespace

Image draw_thumbnail(const HeightMap& heights, float depth, WrapModes wrap_modes) {
    const ImageInfo size = fit_extent({heights.width, heights.height}, thumbnail_size);
    const HeightMap downsampled = resize_heights(heights, size, wrap_modes);
    const NormalMap normals = normals_from_height(downsampled, depth, wrap_modes);
    Image thumbnail(size.width, size.height, 1);
    for (std::size_t i = 0; i < thumbnail.bytes.size(); ++i) {
        const Normal normal = normals.texels[i];
        const float n_dot_l =
            (-0.5F * (normal.x - 32768) + 0.5F * (normal.y - 32768) + 0.707F * (normal.z - 32768)) / 32768;
        const float shade = 0.15F + 0.85F * std::max(n_dot_l, 0.0F);
        thumbnail.bytes[i] =
            convert_component<std::uint8_t>(shade * (0.3F + 0.85F * convert_component<float>(downsampled.texels[i])));
    }
    return thumbnail;
}

Image draw_contact_sheet(const std::vector<BatchItem>& items) {
    constexpr int max_columns = max_image_dimension / tile_width;
    constexpr int max_rows = max_image_dimension / tile_height;
    std::vector<const BatchItem*> sorted_items(items.size());
    std::ranges::transform(items, sorted_items.begin(), [](const BatchItem& item) { return &item; });
    std::ranges::stable_sort(sorted_items, {}, [](const BatchItem* item) { return get_tile_status(*item); });
    const int count = std::min<int>(std::ssize(sorted_items), max_columns * max_rows);
    const int column_count =
        std::clamp(static_cast<int>(std::ceil(std::sqrt(1.6 * count))), 1, std::clamp(count, 1, max_columns));
    Image sheet(column_count * tile_width, std::max((count + column_count - 1) / column_count, 1) * tile_height, 3);
    for (int i = 0; i < count; ++i)
        draw_tile(sheet, i % column_count * tile_width, i / column_count * tile_height, *sorted_items[i]);
    return sheet;
}

}  // namespace relief
