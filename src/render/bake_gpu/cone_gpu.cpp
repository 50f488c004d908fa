#include "render/bake_gpu/cone_gpu.hpp"

#include <algorithm>
#include <cstring>
#include <format>

#include "bake/cone_job.h"
#include "base/parallel.hpp"
#include "heightfield/cone_pyramid.hpp"
#include "render/bake_gpu/bands.hpp"

namespace relief {
namespace {

/// std430 size of Bound in cone_common.glsl.
constexpr std::size_t bound_bytes = 48;
/// group_size in cone_far.comp.
constexpr int far_group_size = 8;

int divide_round_up(int count, int group_size) {
    return (count + group_size - 1) / group_size;
}

/// Sets `job.level` to the root level and fills `job.first_bound`. Returns the total bound count.
int lay_out_levels(ConeJob& job) {
    int bound_count = 0;
    for (job.level = 0;; ++job.level) {
        const int node_size = ConePyramid::get_node_size(job.level);
        const int node_count = divide_round_up(job.width, node_size) * divide_round_up(job.height, node_size);
        job.first_bound[job.level] = bound_count;
        bound_count += cone_lanes * node_count;
        if (node_count == 1) return bound_count;
    }
}

void upload_heights(gpu::CommandList& commands, const HeightMap& heights, const gpu::Buffer& target) {
    const auto bytes = gpu::as_bytes(heights.texels);
    const gpu::Buffer staging = commands.allocate_transient(target.size());
    std::memcpy(staging.get_mapped_bytes().data(), bytes.data(), bytes.size());
    commands.copy(staging, target);
    commands.submit_and_wait();
}

}  // namespace

GpuConeSearch::GpuConeSearch(const gpu::Device& device) : device_(device) {
    constexpr VkSubgroupFeatureFlags required_operations =
        VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT;
    if ((device.get_info().subgroup_operations & required_operations) != required_operations) {
        throw Error(device.get_info().name +
                    " lacks the subgroup vote and arithmetic operations that the cone search needs; use --device cpu");
    }
    const auto make_compile_job = [&](gpu::Pipeline& pipeline, const char* file,
                                      std::uint32_t full_subgroup_width = 0) {
        return [&, file, full_subgroup_width] {
            pipeline =
                gpu::Pipeline(device, compile_shader({.file = file, .stage = ShaderStage::compute, .embedded = true}),
                              {.full_subgroup_width = full_subgroup_width});
        };
    };
    parallel_invoke({make_compile_job(near_, "bake/cone_near.comp"), make_compile_job(bounds_, "bake/cone_bounds.comp"),
                     make_compile_job(far_, "bake/cone_far.comp", far_group_size * far_group_size),
                     make_compile_job(min_filter_, "bake/cone_min_filter.comp")});
    device.save_pipeline_cache();
}

GpuConeResult GpuConeSearch::find_cones(const HeightMap& heights, const ConeOptions& options,
                                        const Progress& progress) const {
    const int width = heights.width;
    ConeJob job{.width = width,
                .height = heights.height,
                .wraps_x = options.edge.u == WrapMode::wrap ? 1 : 0,
                .wraps_y = options.edge.v == WrapMode::wrap ? 1 : 0,
                .relaxed = options.kind == ConeKind::relaxed ? 1 : 0,
                .radius_scale = get_cone_radius_scale(std::max(width, heights.height), options.max_height_value)};
    const auto create_buffer = [&](const char* name, std::size_t bytes) {
        if (bytes > device_.get_info().limits.maxStorageBufferRange) {
            throw Error(std::format("a {} × {} map exceeds maxStorageBufferRange on {}; use --device cpu", width,
                                    heights.height, device_.get_info().name));
        }
        return gpu::Binding(name, gpu::Buffer(device_, {.name = name, .size = bytes}));
    };
    const std::size_t texel_count = heights.texels.size();
    const std::size_t row_bytes = 4 * divide_round_up(width, 4);
    const std::vector<gpu::Binding> buffers{
        create_buffer("Texels", 4 * texel_count), create_buffer("Codes", 4 * texel_count),
        create_buffer("Bounds", bound_bytes * lay_out_levels(job)), create_buffer("Heights", (texel_count + 1) / 2 * 4),
        create_buffer("Result", row_bytes * heights.height)};
    gpu::CommandList commands(device_);
    upload_heights(commands, heights, buffers[3].buffer);

    const auto dispatch = [&](const gpu::Pipeline& pipeline, const ConeJob& constants, int groups_x, int groups_y) {
        commands.bind(pipeline, buffers);
        commands.push_constants(constants);
        commands.dispatch(groups_x, groups_y);
    };
    const auto dispatch_over_map = [&](const gpu::Pipeline& pipeline, int group_width, int group_height) {
        const auto record = [&](int first_row, int row_count) {
            job.first_row = first_row;
            dispatch(pipeline, job, divide_round_up(width, group_width), divide_round_up(row_count, group_height));
        };
        return run_in_bands(commands, width, heights.height, 1 << 20, record, progress);
    };
    const auto build_levels = [&] {
        const int start = commands.write_timestamp();
        ConeJob level_job = job;
        for (level_job.level = 0; level_job.level <= job.level; ++level_job.level) {
            const int node_size = ConePyramid::get_node_size(level_job.level);
            dispatch(bounds_, level_job, divide_round_up(width, 4 * node_size),
                     divide_round_up(heights.height, node_size));
        }
        const int end = commands.write_timestamp();
        commands.submit_and_wait();
        return commands.get_elapsed_ms(start, end);
    };
    GpuConeResult cones{
        .codes = ConeCodes(width, heights.height),
        .stage_ms = {dispatch_over_map(near_, 16, 16), build_levels(),
                     dispatch_over_map(far_, far_group_size, far_group_size), dispatch_over_map(min_filter_, 256, 1)}};

    const gpu::Buffer result = commands.download(buffers[4].buffer);
    commands.submit_and_wait();
    for (int y = 0; y < heights.height; ++y)
        std::memcpy(cones.codes.row(y), &result.get_mapped_bytes()[y * row_bytes], width);
    if (std::memchr(cones.codes.texels.data(), 0, texel_count) != nullptr) {
        throw Error(device_.get_info().name + " terminated the cone search loop early; use --device cpu");
    }
    return cones;
}

}  // namespace relief
