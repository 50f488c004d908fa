#include "render/renderer.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <mutex>

#include "base/parallel.hpp"
#include "base/platform/platform.hpp"
#include "render/frame_recorder.hpp"
#include "render/layer.hpp"
#include "render/probe.hpp"

namespace relief::render {
namespace {

void validate_options(const FrameOptions& options, const gpu::DeviceInfo& device_info) {
    const glm::ivec2 max_size(device_info.limits.maxFramebufferWidth, device_info.limits.maxFramebufferHeight);
    if (options.width < 1 || options.height < 1 || options.width > max_size.x || options.height > max_size.y) {
        throw Error(std::format("invalid image size {} x {}: {} supports 1 x 1 to {} x {}", options.width,
                                options.height, device_info.name, max_size.x, max_size.y));
    }
    if (options.samples < 1 || options.samples > max_samples)
        throw Error(std::format("invalid samples={}: must be from 1 to {}", options.samples, max_samples));
    if (!std::isfinite(options.time)) throw Error(std::format("invalid time={}: must be finite", options.time));
}

template <typename T>
Image convert_rgba_to_rgb(const gpu::Buffer& texels, const gpu::TextureOptions& texture_options,
                          ComponentType component_type) {
    Image image(texture_options.width, texture_options.height, 3, component_type);
    parallel_ranges(texture_options.height, [&](int begin, int end) {
        const T* source = texels.as_span<T>().data() + std::size_t{4} * begin * texture_options.width;
        for (T* destination = image.row<T>(begin); destination != image.row<T>(end); destination += 3, source += 4)
            std::copy_n(source, 3, destination);
    });
    return image;
}

/// Fills the image outside `area` by replicating the area's border pixels, which are background.
void replicate_border(const VkRect2D& area, Image& image) {
    const std::size_t pixel_size = image.row_bytes() / image.width;
    const int top = area.offset.y;
    const int bottom = top + static_cast<int>(area.extent.height) - 1;
    const std::size_t left = area.offset.x * pixel_size;
    const std::size_t right = left + area.extent.width * pixel_size;
    parallel_ranges(static_cast<int>(area.extent.height), [&](int begin, int end) {
        for (int y = top + begin; y < top + end; ++y) {
            std::uint8_t* const row = image.row(y);
            for (std::size_t i = left; i-- > 0;) row[i] = row[i + pixel_size];
            for (std::size_t i = right; i < image.row_bytes(); ++i) row[i] = row[i - pixel_size];
        }
    });
    for (int y = 0; y < image.height; ++y) {
        if (y < top || y > bottom) std::copy_n(image.row(std::clamp(y, top, bottom)), image.row_bytes(), image.row(y));
    }
}

}  // namespace

void Frame::read_timings(const gpu::CommandList& commands) {
    const auto read_timing = [&](Timing& timing) {
        if (timing.end_timestamp >= 0)
            timing.milliseconds = commands.get_elapsed_ms(timing.start_timestamp, timing.end_timestamp);
    };
    read_timing(time);
    for (PassRecord& pass : passes) {
        read_timing(pass.time);
        for (DrawRecord& draw : pass.draws) read_timing(draw.time);
    }
}

struct Renderer::State {
    explicit State(const gpu::Device& device) : resources(device), recorder(resources), commands(device) {
        resources.flush();
    }

    auto upload(const auto& operation) {
        const std::scoped_lock lock(prepare_mutex);
        try {
            auto result = operation();
            resources.flush();
            return result;
        } catch (...) {
            resources.discard();
            throw;
        }
    }

    Frame record_standalone_frame(const PreparedScene& scene, const FrameOptions& options, PixelProbe* probe) {
        validate_options(options, commands.get_device().get_info());
        commands.discard();
        return recorder.record(commands, scene, options, probe);
    }

    std::mutex prepare_mutex;
    ResourceCache resources;
    FrameRecorder recorder;
    gpu::CommandList commands;
    LayerFactory create_layer;
    /// Scenes that reference the same layer file share its streamed data.
    std::weak_ptr<Layer> layer;
    std::pair<std::filesystem::path, FileStat> layer_file;
};

Renderer::Renderer(const gpu::Device& device, LayerFactory create_layer) : state_(std::make_unique<State>(device)) {
    state_->create_layer = std::move(create_layer);
}

Renderer::~Renderer() {
    get_device().save_pipeline_cache();
}

const gpu::Device& Renderer::get_device() const {
    return state_->commands.get_device();
}

PreparedScene Renderer::prepare(const LoadedScene& scene) {
    PreparedScene prepared{scene.camera, scene.lighting};
    prepared.gpu_scene =
        state_->upload([&] { return std::make_shared<GpuScene>(upload_scene(state_->resources, scene)); });
    for (const std::shared_ptr<const GpuMaterial>& material : prepared.gpu_scene->materials) {
        prepared.materials.push_back(material);
        prepared.shader_files.insert(material->shader_files.begin(), material->shader_files.end());
    }
    if (scene.layer_file) {
        if (!state_->create_layer) throw Error(*scene.layer_file, "cannot draw: the Renderer has no LayerFactory");
        const std::pair file(*scene.layer_file, stat_file(*scene.layer_file));
        std::shared_ptr<Layer> layer =
            state_->upload([&] { return file == state_->layer_file ? state_->layer.lock() : nullptr; });
        if (!layer) layer = state_->create_layer(*this, file.first);
        prepared.layers.push_back(layer);
        const std::scoped_lock lock(state_->prepare_mutex);
        state_->layer = layer;
        state_->layer_file = file;
    }
    return prepared;
}

std::shared_ptr<const GpuMaterial> Renderer::prepare(const std::shared_ptr<const ResolvedMaterial>& material,
                                                     const ShaderOverrides& shaders) {
    if (material->effect) material->location.fail("layer materials must use the standard effect");
    return state_->upload(
        [&] { return std::make_shared<GpuMaterial>(create_standard_material(state_->resources, material, shaders)); });
}

Frame Renderer::draw(gpu::CommandList& commands, const PreparedScene& scene, const FrameOptions& options) {
    validate_options(options, get_device().get_info());
    return state_->recorder.record(commands, scene, options, nullptr);
}

Image Renderer::render(const PreparedScene& scene, const FrameOptions& options, Frame* record) {
    Frame frame = state_->record_standalone_frame(scene, options, nullptr);
    Image image = read_output_image(state_->commands, frame.output);
    if (frame.render_area) replicate_border(*frame.render_area, image);
    if (record != nullptr) {
        frame.read_timings(state_->commands);
        *record = std::move(frame);
    }
    return image;
}

std::vector<PixelEvent> Renderer::probe(const PreparedScene& scene, const FrameOptions& options, glm::ivec2 pixel) {
    if (pixel.x < 0 || pixel.y < 0 || pixel.x >= options.width || pixel.y >= options.height) {
        throw Error(
            std::format("pixel {},{} is outside the {} x {} image", pixel.x, pixel.y, options.width, options.height));
    }
    PixelProbe probe(pixel);
    state_->record_standalone_frame(scene, options, &probe);
    state_->commands.submit_and_wait();
    return probe.get_events(get_clear_color(scene, options.show));
}

Image read_output_image(gpu::CommandList& commands, const gpu::Texture& texture) {
    const gpu::Buffer texels = commands.download(texture);
    commands.submit_and_wait();
    return texture.get_options().format == VK_FORMAT_R8G8B8A8_UNORM
               ? convert_rgba_to_rgb<std::uint8_t>(texels, texture.get_options(), ComponentType::u8)
               : convert_rgba_to_rgb<float>(texels, texture.get_options(), ComponentType::f32);
}

}  // namespace relief::render
