#include "apps/inspect/texel_reader.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <format>

#include <glm/common.hpp>

#include "render/output_image.hpp"
#include "render/renderer.hpp"

namespace relief::inspect {

TextureFormat get_texture_format(const gpu::TextureOptions& texture) {
    static const std::map<VkFormat, TextureFormat> formats{
        {VK_FORMAT_R8_UNORM, {"r8", 1, ComponentType::u8}},
        {VK_FORMAT_R8G8_UNORM, {"rg8", 2, ComponentType::u8}},
        {VK_FORMAT_R8G8B8A8_UNORM, {"rgba8", 4, ComponentType::u8}},
        {VK_FORMAT_R8G8B8A8_SRGB, {"rgba8 sRGB", 4, ComponentType::u8}},
        {VK_FORMAT_R16_UNORM, {"r16", 1, ComponentType::u16}},
        {VK_FORMAT_R16G16_UNORM, {"rg16", 2, ComponentType::u16}},
        {VK_FORMAT_R16G16B16A16_UNORM, {"rgba16", 4, ComponentType::u16}},
        {VK_FORMAT_R16G16_SFLOAT, {"rg16 float", 2}},
        {VK_FORMAT_R16G16B16A16_SFLOAT, {"rgba16 float"}},
        {VK_FORMAT_R32G32B32A32_SFLOAT, {"rgba32 float"}},
        {VK_FORMAT_R32_SFLOAT, {"r32 float", 1}},
        {VK_FORMAT_R32_UINT, {"r32 uint, by bytes", 4, ComponentType::u8}},
        {VK_FORMAT_R32_SINT, {"r32 int, by bytes", 4, ComponentType::u8}},
        {VK_FORMAT_D32_SFLOAT, {"d32 float", 1}}};
    const auto found = formats.find(texture.format);
    return found != formats.end() ? found->second : TextureFormat{"other"};
}

std::pair<std::string_view, int> get_slice_info(const gpu::TextureOptions& texture) {
    if (texture.sample_count > 1) return {"sample", texture.sample_count};
    return {texture.type == TextureType::cube ? "face" : "layer", texture.layer_count};
}

std::string describe_texture(const gpu::TextureOptions& texture) {
    std::string text = std::format("{} × {}, {}", texture.width, texture.height, get_texture_format(texture).name);
    if (texture.level_count > 1) text += std::format(", {} mips", texture.level_count);
    if (const auto [kind, count] = get_slice_info(texture); count > 1) text += std::format(", {} {}s", count, kind);
    return text;
}

glm::vec2 DisplayOptions::get_uv(glm::vec2 pixel, glm::vec2 viewport_size, glm::vec2 texture_size) const {
    const float pixels_per_texel = zoom * std::min(viewport_size.x / texture_size.x, viewport_size.y / texture_size.y);
    return center + (pixel - viewport_size / 2.0F) / (pixels_per_texel * texture_size);
}

TexelReader::TexelReader(const gpu::Device& device)
    : commands_(device), nearest_sampler_(device, {VK_FILTER_NEAREST, VK_SAMPLER_MIPMAP_MODE_NEAREST}) {}

void TexelReader::bind_pipeline(const char* shader, const gpu::Texture& source, std::vector<gpu::Binding> bindings) {
    const gpu::TextureOptions& options = source.get_options();
    Defines defines;
    if (options.sample_count > 1) defines["SAMPLES"] = "1";
    if (options.type != TextureType::texture_2d) defines[options.type == TextureType::cube ? "CUBE" : "LAYERS"] = "1";
    if (options.format == VK_FORMAT_R8G8B8A8_SRGB) defines["SRGB"] = "1";
    if (options.format == VK_FORMAT_R32_UINT) defines["PACKED_UINT"] = "1";
    if (options.format == VK_FORMAT_R32_SINT) defines["PACKED_INT"] = "1";
    if (options.is_reversed_z) defines["REVERSED_Z"] = "1";
    gpu::Pipeline& pipeline = pipelines_[{shader, defines}];
    if (!pipeline) {
        pipeline = {
            commands_.get_device(),
            compile_shader({.file = shader, .stage = ShaderStage::compute, .defines = defines, .embedded = true})};
    }
    bindings.emplace_back("source", source, nearest_sampler_);
    commands_.bind(pipeline, bindings);
}

void TexelReader::dispatch_and_wait(glm::ivec2 thread_count) {
    commands_.dispatch((thread_count.x + 7) / 8, (thread_count.y + 7) / 8);
    commands_.submit_and_wait();
}

gpu::Buffer TexelReader::read_region(const Subresource& subresource, glm::ivec2 first, glm::ivec2 count, int stride) {
    const gpu::Buffer values(commands_.get_device(),
                             {"texels", sizeof(glm::vec4) * count.x * count.y, gpu::MemoryUsage::readback});
    bind_pipeline("inspect/read.comp", subresource.texture, {{"Values", values}});
    commands_.push_constants(
        std::array{first.x, first.y, count.x, count.y, stride, subresource.level, subresource.index});
    dispatch_and_wait(count);
    return values;
}

glm::vec4 TexelReader::read_texel(const Subresource& subresource, glm::ivec2 coord) {
    return read_region(subresource, coord, {1, 1}).as_span<glm::vec4>()[0];
}

Image TexelReader::read_image(const Subresource& subresource) {
    const glm::ivec2 size = subresource.size();
    const TextureFormat format = get_texture_format(subresource.texture.get_options());
    Image result(size.x, size.y, format.channel_count, format.component_type);
    const int rows_per_band = std::max((1 << 19) / size.x, 1);
    for (int top = 0; top < size.y; top += rows_per_band) {
        Image band(size.x, std::min(rows_per_band, size.y - top), format.channel_count, ComponentType::f32);
        const gpu::Buffer values = read_region(subresource, {0, top}, {band.width, band.height});
        auto* destination = band.row<float>(0);
        for (const glm::vec4& value : values.as_span<glm::vec4>())
            destination = std::copy_n(&value.x, format.channel_count, destination);
        if (format.component_type != ComponentType::f32)
            band = convert_image(band, format.channel_count, format.component_type);
        std::ranges::copy(band.bytes, result.row(top));
    }
    return result;
}

glm::vec2 TexelReader::compute_range(const Subresource& subresource, int channel) {
    const glm::ivec2 size = subresource.size();
    const int stride = (std::max(size.x, size.y) + 511) / 512;
    const gpu::Buffer values = read_region(subresource, {0, 0}, (size + stride - 1) / stride, stride);
    const bool is_depth = subresource.texture.get_aspect() == VK_IMAGE_ASPECT_DEPTH_BIT;
    const int last_channel =
        channel >= 0 ? channel : std::min(get_texture_format(subresource.texture.get_options()).channel_count, 3) - 1;
    glm::vec2 min_max(INFINITY, -INFINITY);
    for (const glm::vec4& texel : values.as_span<glm::vec4>()) {
        for (int i = std::max(channel, 0); i <= last_channel; ++i) {
            if (!std::isfinite(texel[i]) || (is_depth && texel[i] == 1)) continue;
            min_max = {std::min(min_max.x, texel[i]), std::max(min_max.y, texel[i])};
        }
    }
    return min_max.x < min_max.y ? min_max : glm::vec2(0, 1);
}

void TexelReader::ensure_size(gpu::Texture& output, const char* name, glm::ivec2 size) {
    if (output && Subresource{output}.size() == size) return;
    output =
        gpu::Texture(commands_.get_device(), {.name = name, .width = size.x, .height = size.y, .is_storage = true});
}

void TexelReader::visualize(const Subresource& subresource, const DisplayOptions& display, glm::ivec2 size,
                            gpu::Texture& output) {
    ensure_size(output, "inspected texture", size);
    const glm::vec2 texture_size = subresource.size();
    const glm::vec2 origin = display.get_uv({0, 0}, size, texture_size) * texture_size;
    const glm::vec2 texels_per_pixel =
        (display.get_uv(size, size, texture_size) * texture_size - origin) / glm::vec2(size);
    const bool is_grayscale = get_texture_format(subresource.texture.get_options()).channel_count == 1;
    bind_pipeline("inspect/show.comp", subresource.texture, {{"output_image", output}});
    commands_.push_constants(
        std::pair(std::array{origin, texels_per_pixel, texture_size, display.range},
                  std::array{is_grayscale ? 0 : display.channel, subresource.level, subresource.index}));
    dispatch_and_wait(size);
}

void TexelReader::visualize(const render::Frame& frame, render::DebugView debug_view, DisplayImage& display_image) {
    const glm::ivec2 size = Subresource{frame.output}.size();
    gpu::Texture image = frame.output;
    if (debug_view != render::DebugView::color) {
        const Image colors =
            render::convert_for_output(render::read_output_image(commands_, image), debug_view, "screen.png");
        image = gpu::Texture(commands_.get_device(), {.name = "diagnostic view", .width = size.x, .height = size.y});
        commands_.upload(image, gpu::as_bytes(convert_image(colors, 4, ComponentType::u8).bytes));
    }
    ensure_size(display_image.image, "screen", size);
    const gpu::Texture& hdr_color = frame.color ? frame.color : frame.output;
    const gpu::Buffer nan_buffer(commands_.get_device(),
                                 {"NaN pixels", sizeof(glm::ivec2), gpu::MemoryUsage::readback});
    glm::ivec2& count_and_first = nan_buffer.as_span<glm::ivec2>()[0] = {0, size.x * size.y};
    bind_pipeline(
        "inspect/screen.comp", hdr_color,
        {{"frame_image", image, nearest_sampler_}, {"output_image", display_image.image}, {"NanPixels", nan_buffer}});
    commands_.push_constants(hdr_color.get_options().sample_count);
    dispatch_and_wait(size);
    display_image.nans = {count_and_first.x, {count_and_first.y % size.x, count_and_first.y / size.x}};
}

Image TexelReader::read_output(const gpu::Texture& output) {
    return render::read_output_image(commands_, output);
}

}  // namespace relief::inspect
