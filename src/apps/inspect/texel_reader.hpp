// Reads back and visualizes textures of any type and format, and detects a frame's non-finite pixels.
#pragma once

#include <map>

#include "relief/image.hpp"
#include "render/frame.hpp"

namespace relief::inspect {

struct TextureFormat {
    std::string_view name;
    int channel_count = 4;
    ComponentType component_type =
        ComponentType::f32;  ///< a component type that represents the format's values exactly
};

TextureFormat get_texture_format(const gpu::TextureOptions& texture);

/// Returns, for example, "1024 × 1024, rg16, 11 mips".
std::string describe_texture(const gpu::TextureOptions& texture);

/// Returns the kind of slice that `texture` has ("layer", "face" or "sample") and the slice count.
std::pair<std::string_view, int> get_slice_info(const gpu::TextureOptions& texture);

/// One 2D image of a texture: a mip level of one layer, face or sample.
struct Subresource {
    gpu::Texture texture;
    int level = 0;
    int index = 0;  ///< layer, face or sample; see get_slice_info()

    [[nodiscard]] glm::ivec2 size() const {
        return {texture.get_extent(level).width, texture.get_extent(level).height};
    }
};

/// Channel selection, value range, pan and zoom for displaying a subresource.
struct DisplayOptions {
    int channel = -1;  ///< channel to show as grayscale, or -1 for RGB
    glm::vec2 range{0, 1};
    glm::vec2 center{0.5F};  ///< in uv
    float zoom = 1;          ///< 1 fits the whole texture in the viewport

    /// Returns the uv shown at `pixel` of a viewport of `viewport_size` pixels.
    [[nodiscard]] glm::vec2 get_uv(glm::vec2 pixel, glm::vec2 viewport_size, glm::vec2 texture_size) const;
};

struct NanPixels {
    int count = 0;  ///< pixels with a NaN or an infinity in the color of any sample
    glm::ivec2 first{0};
};

/// A displayable copy of a frame, which later frames do not overwrite. Non-finite pixels are magenta.
struct DisplayImage {
    gpu::Texture image;  ///< RGBA8
    NanPixels nans;
};

/// Returns stored values: an sRGB texture gives its encoded values in [0, 1]. Depth is always in forward Z. Each call
/// submits its commands and waits for them. Not thread safe.
class TexelReader {
public:
    explicit TexelReader(const gpu::Device& device);

    glm::vec4 read_texel(const Subresource& subresource, glm::ivec2 coord);
    /// The result has the channel count and component type of get_texture_format().
    Image read_image(const Subresource& subresource);
    /// Returns the minimum and maximum finite value of at most 512² texels. Ignores the cleared texels of a depth
    /// buffer.
    glm::vec2 compute_range(const Subresource& subresource, int channel);

    /// Draws `subresource` into `output`, which is recreated if its size is not `size`.
    void visualize(const Subresource& subresource, const DisplayOptions& display, glm::ivec2 size,
                   gpu::Texture& output);
    /// The commands of `frame` must have completed.
    void visualize(const render::Frame& frame, render::DebugView debug_view, DisplayImage& display_image);

    Image read_output(const gpu::Texture& output);

private:
    /// Reads `count` texels per axis as vec4, starting at `first` and `stride` texels apart.
    gpu::Buffer read_region(const Subresource& subresource, glm::ivec2 first, glm::ivec2 count, int stride = 1);
    void bind_pipeline(const char* shader, const gpu::Texture& source, std::vector<gpu::Binding> bindings);
    void ensure_size(gpu::Texture& output, const char* name, glm::ivec2 size);
    void dispatch_and_wait(glm::ivec2 thread_count);

    gpu::CommandList commands_;
    gpu::Sampler nearest_sampler_;
    std::map<std::pair<std::string, Defines>, gpu::Pipeline> pipelines_;
};

}  // namespace relief::inspect
