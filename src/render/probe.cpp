#include "render/probe.hpp"

#include <algorithm>
#include <bit>

#include "render/shared.hpp"

namespace relief::render {
namespace {

void read_log(const ReliefDebugLines& log, PixelEvent& event) {
    for (const ReliefDebugLine& entry : std::span(log.lines, std::min(log.count, RELIEF_DEBUG_LINES))) {
        const vec4& value = entry.value;
        if (entry.source_line == RELIEF_DEBUG_RAY) {
            event.ray = {{value.x, value.y}, {value.z, value.w}};
        } else if (entry.source_line == RELIEF_DEBUG_HIT && event.ray) {
            event.ray->hit = value;
            event.ray->level = static_cast<int>(value.z);
            event.ray->fetch_count = static_cast<int>(value.w);
        } else {
            event.debug.push_back({entry.source_line, entry.components, value});
        }
    }
}

}  // namespace

gpu::Buffer PixelProbe::create_debug_log(const gpu::Device& device) {
    log_ = gpu::Buffer(device, {"debug log", sizeof(ReliefDebugLines), gpu::MemoryUsage::readback});
    log_.as_span<ReliefDebugLines>()[0].count = 0;
    return log_;
}

void PixelProbe::capture_after_draw(gpu::CommandList& commands, const gpu::PassOptions& targets, const DrawRecord& draw,
                                    int instance) {
    // Not one nested braced list: GCC 16 destroys an inner aggregate's members twice if a later initializer throws.
    Snapshot snapshot{.event = {draw, instance}};
    snapshot.color = commands.download(targets.color, 0, pixel_);
    snapshot.depth = commands.download(targets.depth, 0, pixel_);
    snapshot.log = std::exchange(log_, {});
    snapshots_.push_back(std::move(snapshot));
    depth_buffer_ = targets.depth;
}

std::vector<PixelEvent> PixelProbe::get_events(glm::vec4 background) const {
    // Compare bit patterns, so that a NaN equals itself.
    const auto get_bits = [](const PixelEvent& candidate) {
        return std::pair(std::bit_cast<glm::uvec4>(candidate.color), candidate.depth);
    };
    std::vector<PixelEvent> events;
    const PixelEvent cleared{.color = background};
    for (const Snapshot& snapshot : snapshots_) {
        PixelEvent event = snapshot.event;
        event.color = snapshot.color.as_span<vec4>()[0];
        event.depth = depth_buffer_.to_forward_depth(snapshot.depth.as_span<float>()[0]);
        if (get_bits(event) == get_bits(events.empty() ? cleared : events.back())) continue;
        if (snapshot.log) read_log(snapshot.log.as_span<ReliefDebugLines>()[0], event);
        events.push_back(std::move(event));
    }
    return events;
}

}  // namespace relief::render
