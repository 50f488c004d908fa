// Frame options, and the record of a frame's passes and draws.
#pragma once

#include <cstdint>

#include <glm/vec2.hpp>
#include <glm/vec4.hpp>

#include "base/names.hpp"
#include "vulkan/command_list.hpp"

namespace relief::render {

enum class DebugView {
    color,   ///< after exposure, tone mapping and sRGB encoding
    linear,  ///< linear radiance. This and the following views have a background of 0
    uv,      ///< the hit's fractional texture coordinate in R and G, and B = 1
    normal,  ///< world-space normal, mapped to [0, 1]
    depth,   ///< view-space depth in meters
    steps,   ///< the tracer's texture fetch count
};

enum class LightingMode {
    single,
    multi,  ///< the standard effect draws one additive pass for each light
};

inline constexpr int max_samples = 256;

struct FrameOptions {
    int width = 1280;
    int height = 720;
    DebugView show = DebugView::color;
    /// For `color` and `linear`. 4 selects MSAA; any other count accumulates that many jittered frames.
    int samples = 4;
    LightingMode passes = LightingMode::single;
    float time = 0;           ///< seconds, for shaders
    bool time_draws = false;  ///< also time each draw, which slows the frame
    bool force_float_target =
        false;  ///< always render to Frame::color, even if shaders could write the output directly
    /// Allows skipping background-only regions. The frame's textures are then undefined outside Frame::render_area.
    bool allow_cropping = false;
    bool operator==(const FrameOptions&) const = default;
};

/// GPU time between two timestamp indices. Frame::read_timings() sets `milliseconds`.
struct Timing {
    int start_timestamp = -1;
    int end_timestamp = -1;
    double milliseconds = 0;
};

struct DrawRecord {
    std::string name;  ///< the mesh name
    std::string material;
    gpu::Pipeline pipeline;  ///< provides the fragment shader's name and resource slots
    Defines defines;
    RenderState state;
    std::uint32_t triangle_count = 0;  ///< per instance
    std::uint32_t instance_count = 0;
    Timing time;
    std::vector<gpu::Texture> textures;  ///< the bound textures; recorded only with FrameOptions::time_draws
};

struct PassRecord {
    std::string name;
    gpu::PassOptions targets;
    std::vector<DrawRecord> draws;
    Timing time;
};

/// The renderer owns the textures, and its next frame overwrites them.
struct Frame {
    gpu::Texture output;  ///< sRGB-encoded RGBA8_UNORM for DebugView::color, else RGBA32_SFLOAT
    gpu::Texture color;   ///< floating-point shader output, with 4 samples under MSAA; may be null
    gpu::Texture depth;   ///< D32_SFLOAT, same sample count; see TextureOptions::is_reversed_z
    /// The rendered rectangle, if cropped. Its border pixels are background, except where it touches the image border.
    std::optional<VkRect2D> render_area;
    std::vector<PassRecord> passes;
    Timing time;

    /// Call it after `commands` have executed and before they record again.
    void read_timings(const gpu::CommandList& commands);
};

/// A value that a fragment shader passed to debug().
struct DebugValue {
    int line = 0;
    int component_count = 4;
    glm::vec4 value{0};
};

/// The ray that the standard effect traced; see heightfield/trace/ray.hpp.
struct ProbedRay {
    glm::vec2 origin{0};        ///< uv on the polygon
    glm::vec2 direction_uv{0};  ///< uv displacement per unit of depth
    int level = 0;
    glm::vec2 hit{0};
    int fetch_count = 0;
};

/// A draw that changed a pixel.
struct PixelEvent {
    DrawRecord draw;
    int instance = -1;   ///< in LoadedScene::instances; −1 for a Layer's draw or the sky
    glm::vec4 color{0};  ///< the pixel's linear color after the draw
    double depth = 1;    ///< in forward Z. A double keeps the precision of a reversed depth buffer
    std::vector<DebugValue> debug;
    std::optional<ProbedRay> ray;
};

}  // namespace relief::render

template <>
inline constexpr auto relief::enum_names<relief::render::DebugView> =
    std::to_array<std::string_view>({"color", "linear", "uv", "normal", "depth", "steps"});
template <>
inline constexpr auto relief::enum_names<relief::render::LightingMode> =
    std::to_array<std::string_view>({"single", "multi"});
