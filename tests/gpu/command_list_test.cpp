#include "vulkan/command_list.hpp"

#include <numeric>

#include "support/testing.hpp"

namespace relief::test {
namespace {

const EmbeddedFiles shaders{
    {"add.comp", R"(
        layout(local_size_x = 8) in;
        layout(constant_id = 0) const uint factor = 1;
        layout(push_constant) uniform Push { uint addend; };
        layout(set = 2, binding = 7) buffer Values { uint values[]; };
        void main() { values[gl_GlobalInvocationID.x] = values[gl_GlobalInvocationID.x] * factor + addend; })"},
    {"level.comp", R"(
        layout(binding = 0) uniform sampler2D source;
        layout(binding = 1, r32f) uniform writeonly image2D target;
        void main() { imageStore(target, ivec2(0), textureLod(source, vec2(0.5), 1).gggg); })"},
    {"top_half.vert", R"(
        void main() { gl_Position = vec4(gl_VertexIndex == 1 ? 9 : -1, gl_VertexIndex == 2 ? 9 : 0, 0.25, 1); })"},
    {"many_textures.comp", R"(
        #extension GL_EXT_samplerless_texture_functions : require
        uniform texture2D first[16], second[16], third[16];
        buffer Values { float sum; };
        void main() {
            sum = texelFetch(first[15], ivec2(0), 0).r + texelFetch(second[0], ivec2(0), 0).r +
                  texelFetch(third[7], ivec2(0), 0).r;
        })"},
    {"red.frag", "layout(location = 0) out vec4 color; void main() { color = vec4(1, 0, 0, 1); }"}};

ShaderSource make_source(const char* name, ShaderStage stage = ShaderStage::compute) {
    return {.file = name, .stage = stage, .embedded = true, .library = &shaders};
}

class Gpu : public testing::Test {
protected:
    gpu::Device device = gpu::Device::get_shared();
    gpu::CommandList commands{device};
};

TEST_F(Gpu, DispatchSeesWritesOfPreviousDispatch) {
    std::vector<std::uint32_t> values(64);
    std::iota(values.begin(), values.end(), 0);
    const gpu::Buffer buffer(device, {.name = "values", .size = 4 * values.size()});
    commands.upload(buffer, gpu::as_bytes(values));
    commands.bind(gpu::Pipeline(device, compile_shader(make_source("add.comp")), {.constants = {3}}),
                  {{"Values", buffer}});
    commands.push_constants(std::uint32_t{5});
    const int start = commands.write_timestamp();
    commands.dispatch(8);
    commands.dispatch(8);
    const int end = commands.write_timestamp();
    const gpu::Buffer result = commands.download(buffer);
    commands.submit_and_wait();
    for (const std::uint32_t i : values) EXPECT_EQ(result.as_span<std::uint32_t>()[i], 9 * i + 20);
    EXPECT_GT(commands.get_elapsed_ms(start, end), 0);
}

TEST_F(Gpu, SamplesUploadedMipLevel) {
    const gpu::Texture map(device, {.width = 2, .height = 2, .format = VK_FORMAT_R16G16_UNORM, .level_count = 2});
    const gpu::Texture target(device, {.format = VK_FORMAT_R32_SFLOAT, .is_storage = true});
    commands.upload(map, gpu::as_bytes(std::vector<std::uint16_t>(8)));
    commands.upload(map, gpu::as_bytes(std::vector<std::uint16_t>{0, 13107}), 1);
    commands.bind(gpu::Pipeline(device, compile_shader(make_source("level.comp"))),
                  {{"source", map, gpu::Sampler(device, {})}, {"target", target}});
    commands.dispatch(1);
    const gpu::Buffer result = commands.download(target);
    commands.submit_and_wait();
    EXPECT_NEAR(result.as_span<float>()[0], 0.2, 1e-6);
}

TEST_F(Gpu, ClipSpaceIsYUpWithCounterClockwiseFrontFaces) {
    const gpu::Texture color(device, {.width = 1, .height = 2, .is_render_target = true});
    const gpu::Texture depth(device,
                             {.width = 1, .height = 2, .format = VK_FORMAT_D32_SFLOAT, .is_render_target = true});
    const gpu::Pipeline pipeline(
        device,
        compile_program(make_source("top_half.vert", ShaderStage::vertex),
                        make_source("red.frag", ShaderStage::fragment)),
        {.color_format = color.get_options().format, .depth_format = depth.get_options().format});
    commands.begin_pass({.color = color, .depth = depth, .clear_color = {{0, 0, 0, 0}}, .clear_depth = 1});
    commands.bind(pipeline, {});
    commands.draw(3);
    commands.end_pass();
    const gpu::Buffer colors = commands.download(color);
    const gpu::Buffer depths = commands.download(depth);
    commands.submit_and_wait();
    EXPECT_EQ(colors.as_span<std::uint32_t>()[0], 0xFF0000FF);
    EXPECT_EQ(colors.as_span<std::uint32_t>()[1], 0);
    EXPECT_EQ(depths.as_span<float>()[0], 0.25F);
}

TEST_F(Gpu, RetainsResourcesUntilExecutionCompletes) {
    const std::size_t initial_count = device.get_live_objects().size();
    commands.fill(gpu::Buffer(device, {.name = "temporary", .size = 1024}), 0);
    EXPECT_EQ(device.get_live_objects().size(), initial_count + 1);
    commands.submit_and_wait();
    EXPECT_EQ(device.get_live_objects().size(), initial_count);
}

TEST_F(Gpu, ErrorsNameTheResourceOrVulkanCall) {
    const gpu::Pipeline pipeline(device, compile_shader(make_source("add.comp")));
    EXPECT_THAT(get_error_message([&] { commands.bind(pipeline, {}); }), HasSubstr("no resource is bound to 'Values'"));
    EXPECT_THAT(get_error_message([&] { gpu::Texture(device, {.name = "wall.png", .width = 1 << 20}); }),
                AllOf(HasSubstr("wall.png"), HasSubstr("exceeds the maximum")));
    EXPECT_THAT(get_error_message([] { gpu::check_result(VK_ERROR_DEVICE_LOST, "vkQueueSubmit"); }),
                HasSubstr("GPU device lost: vkQueueSubmit returned VK_ERROR_DEVICE_LOST"));
    EXPECT_THAT(get_error_message([] { gpu::check_result(VK_ERROR_INITIALIZATION_FAILED, "vkCreateDevice"); }),
                HasSubstr("vkCreateDevice returned VK_ERROR_INITIALIZATION_FAILED"));
}

TEST_F(Gpu, ValidationMessageThrowsError) {
    if (std::string_view(std::getenv("RELIEF_VALIDATE")) != "1") GTEST_SKIP() << "RELIEF_VALIDATE is not 1";
    vkCmdSetLineWidth(commands.get_handle(), 2);  // invalid, because the wideLines feature is not enabled
    EXPECT_THAT(get_error_message([&] { commands.submit_and_wait(); }), HasSubstr("validation failed"));
}

TEST_F(Gpu, SynchronizationValidationReportsHazard) {
    if (std::string_view(std::getenv("RELIEF_VALIDATE")) != "1") GTEST_SKIP() << "RELIEF_VALIDATE is not 1";
    const gpu::Buffer buffer(device, {.name = "values", .size = 64});
    commands.fill(buffer, 1);
    vkCmdFillBuffer(commands.get_handle(), buffer.get_handle(), 0, buffer.size(), 2);  // has no barrier
    EXPECT_THAT(get_error_message([&] { commands.submit_and_wait(); }), HasSubstr("SYNC-HAZARD-WRITE-AFTER-WRITE"));
}

// Synchronization validation turns a missing barrier into an Error.
TEST_F(Gpu, OrdersOverlappingTransfersAndDispatches) {
    const gpu::Buffer buffer(device, {.name = "values", .size = 64});
    const gpu::Buffer lower_half = buffer.slice(0, 32);
    const gpu::Buffer upper_half = buffer.slice(32, 32);
    commands.fill(buffer, 1);
    commands.fill(lower_half, 2);           // write after write
    commands.copy(lower_half, upper_half);  // read after write
    commands.fill(lower_half, 3);           // write after read
    commands.bind(gpu::Pipeline(device, compile_shader(make_source("add.comp"))), {{"Values", buffer}});
    commands.push_constants(std::uint32_t{10});
    commands.dispatch(2);
    commands.fill(buffer.slice(0, 4), 4);
    commands.dispatch(2);
    const gpu::Buffer result = commands.download(buffer);
    commands.submit_and_wait();
    EXPECT_EQ(result.as_span<std::uint32_t>()[0], 14);
    EXPECT_EQ(result.as_span<std::uint32_t>()[1], 23);
    EXPECT_EQ(result.as_span<std::uint32_t>()[15], 22);
}

TEST_F(Gpu, BindsMoreDescriptorsThanCanBePushed) {
    const gpu::Texture texture(device, {.format = VK_FORMAT_R32_SFLOAT});
    commands.upload(texture, gpu::as_bytes(std::array{2.0F}));
    const gpu::Pipeline pipeline(device, compile_shader(make_source("many_textures.comp")));
    constexpr std::size_t dispatch_count = 30;  // exhausts the first descriptor pool
    const gpu::Buffer sums(device, {.size = 256 * dispatch_count, .memory = gpu::MemoryUsage::readback});
    for (std::size_t i = 0; i < dispatch_count; ++i) {
        commands.bind(
            pipeline,
            {{"first", texture}, {"second", texture}, {"third", texture}, {"Values", sums.slice(256 * i, 4)}});
        commands.dispatch(1);
    }
    commands.submit_and_wait();
    for (std::size_t i = 0; i < dispatch_count; ++i) EXPECT_EQ(sums.as_span<float>()[64 * i], 6);
}

TEST_F(Gpu, CommandsThatNeedPipelineThrowWithoutOne) {
    EXPECT_THROW(commands.push_constants(1), std::logic_error);
    EXPECT_THROW(commands.dispatch(1), std::logic_error);
    commands.bind(gpu::Pipeline(device, compile_shader(make_source("add.comp"))),
                  {{"Values", gpu::Buffer(device, {.size = 64})}});
    commands.begin_pass({.color = gpu::Texture(device, {.is_render_target = true})});
    EXPECT_THROW(commands.set_mirrored(true), std::logic_error);
    EXPECT_THROW(commands.draw(3), std::logic_error);
    EXPECT_THROW(commands.draw_indexed(3), std::logic_error);
    commands.end_pass();
    commands.submit_and_wait();
}

}  // namespace
}  // namespace relief::test
