#include "apps/viewer/ui_renderer.hpp"

#include <algorithm>

#include "apps/viewer/theme.hpp"

namespace relief::viewer {
namespace {

gpu::Pipeline make_pipeline(const gpu::Device& device, VkFormat format) {
    return {device,
            compile_program({.file = "viewer/ui.vert", .stage = ShaderStage::vertex, .embedded = true},
                            {.file = "viewer/ui.frag", .embedded = true}),
            {.state = {.cull = CullMode::none,
                       .depth_test = DepthTest::always,
                       .depth_write = false,
                       .blend = BlendMode::alpha},
             .attributes = {{0, VK_FORMAT_R32G32_SFLOAT, offsetof(ImDrawVert, pos)},
                            {1, VK_FORMAT_R32G32_SFLOAT, offsetof(ImDrawVert, uv)},
                            {2, VK_FORMAT_R8G8B8A8_UNORM, offsetof(ImDrawVert, col)}},
             .vertex_strides = {sizeof(ImDrawVert)},
             .color_format = format}};
}

}  // namespace

UiRenderer::UiRenderer(const gpu::Device& device)
    : sampler_(device, {.address_u = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                        .address_v = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                        .use_mipmaps = false}) {
    ImGui::GetIO().BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
}

void UiRenderer::upload_fonts(gpu::CommandList& commands) {
    constexpr VkComponentSwizzle one = VK_COMPONENT_SWIZZLE_ONE;
    gpu::TextureOptions options{
        .name = "font", .format = VK_FORMAT_R8_UNORM, .swizzle = {one, one, one, VK_COMPONENT_SWIZZLE_R}};
    unsigned char* coverage = nullptr;
    ImGui::GetIO().Fonts->GetTexDataAsAlpha8(&coverage, &options.width, &options.height);
    font_ = gpu::Texture(commands.get_device(), options);
    commands.upload(font_, std::as_bytes(std::span(coverage, options.width * options.height)));
    commands.submit_and_wait();
    ImGui::GetIO().Fonts->SetTexID(to_texture_id(font_));
}

void UiRenderer::draw(gpu::CommandList& commands, const ImDrawData& draw_data, const gpu::Texture& target) {
    if (!pipeline_) pipeline_ = make_pipeline(commands.get_device(), target.get_options().format);
    const VkRect2D full_rect{{}, {target.get_extent().width, target.get_extent().height}};
    const glm::vec2 size(full_rect.extent.width, full_rect.extent.height);
    const ImVec4 backdrop = ImGui::ColorConvertU32ToFloat4(palette::backdrop);
    commands.get_device().set_debug_label(commands.get_handle(), "interface");
    commands.begin_pass({.color = target, .clear_color = {{backdrop.x, backdrop.y, backdrop.z, 1}}});
    for (const ImDrawList* draw_list : std::span(draw_data.CmdLists, draw_data.CmdListsCount)) {
        if (draw_list->IdxBuffer.empty()) continue;
        const gpu::Buffer vertices =
            commands.allocate_transient(std::as_bytes(std::span(draw_list->VtxBuffer.Data, draw_list->VtxBuffer.Size)));
        const gpu::Buffer indices = commands.allocate_transient(draw_list->IdxBuffer.Size * sizeof(std::uint32_t));
        commands.set_mesh({&vertices, 1}, indices);
        for (const ImDrawCmd& draw_command : draw_list->CmdBuffer) {
            const glm::vec2 clip_min = glm::max(glm::vec2(draw_command.ClipRect.x, draw_command.ClipRect.y), 0.0F);
            const glm::vec2 clip_max = glm::min(glm::vec2(draw_command.ClipRect.z, draw_command.ClipRect.w), size);
            if (clip_max.x <= clip_min.x || clip_max.y <= clip_min.y) continue;
            for (unsigned i = draw_command.IdxOffset; i < draw_command.IdxOffset + draw_command.ElemCount; ++i) {
                indices.as_span<std::uint32_t>()[i] = draw_list->IdxBuffer.Data[i] + draw_command.VtxOffset;
            }
            commands.bind(pipeline_,
                          {{"ui_texture", *static_cast<const gpu::Texture*>(draw_command.GetTexID()), sampler_}});
            commands.push_constants(size);
            const glm::uvec2 extent(clip_max - clip_min);
            commands.set_viewport(full_rect,
                                  {{static_cast<int>(clip_min.x), static_cast<int>(clip_min.y)}, {extent.x, extent.y}});
            commands.draw_indexed(draw_command.ElemCount, 1, 0, draw_command.IdxOffset);
        }
    }
    commands.end_pass();
    commands.get_device().set_debug_label(commands.get_handle(), nullptr);
}

}  // namespace relief::viewer
