#include "apps/viewer/texture_panel.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include "apps/viewer/ui_renderer.hpp"
#include "apps/viewer/widgets.hpp"

namespace relief::viewer {
namespace {

bool edit_index(const std::string& name, int count, int& index) {
    index = std::clamp(index, 0, count - 1);
    if (count == 1) return false;
    begin_property_row(name);
    return ImGui::SliderInt(("##" + name).c_str(), &index, 0, count - 1, "%d", ImGuiSliderFlags_AlwaysClamp);
}

}  // namespace

bool TexturePanel::show_options(inspect::Subresource& subresource) {
    const gpu::TextureOptions& options = subresource.texture.get_options();
    draw_text(inspect::describe_texture(options), palette::muted);
    show_tooltip(options.name);
    bool changed = false;
    if (const int channels = inspect::get_texture_format(options).channel_count; channels > 1) {
        constexpr std::array names{"RGB", "R", "G", "B", "A"};
        int selected = std::min(display_.channel + 1, channels);
        begin_property_row("channel");
        changed = draw_tab_bar(std::span(names).first(channels + 1), selected);
        display_.channel = selected - 1;
    }
    const auto [kind, count] = inspect::get_slice_info(options);
    changed = edit_index("mip", options.level_count, level_) || changed;
    changed = edit_index(std::string(kind), count, index_) || changed;
    subresource.level = level_;
    subresource.index = index_;

    begin_property_row("black, white");
    ImGui::SetNextItemWidth(-em(3.5F));
    const float drag_speed = std::max(std::abs(display_.range.y - display_.range.x), 1e-6F) / em(20);
    if (ImGui::DragFloat2("##range", &display_.range.x, drag_speed, 0, 0, "%.6g", ImGuiSliderFlags_NoRoundToFormat)) {
        changed = true;
        is_auto_range_ = false;
    }
    ImGui::SameLine();
    if (draw_toggle_button("Fit", is_auto_range_, -FLT_MIN)) {
        changed = true;
        is_auto_range_ = !is_auto_range_;
        display_.range = {0, 1};
    }
    return changed;
}

bool TexturePanel::handle_mouse(const inspect::Subresource& subresource, glm::vec2 preview_size) {
    const ImGuiIO& io = ImGui::GetIO();
    const glm::vec2 mouse = to_glm(io.MousePos) - to_glm(ImGui::GetItemRectMin()) + 0.5F;
    const auto get_uv = [&](glm::vec2 pixel) { return display_.get_uv(pixel, preview_size, subresource.size()); };
    const bool is_dragged = ImGui::IsItemActive() && !ImGui::IsItemActivated() && to_glm(io.MouseDelta) != glm::vec2(0);
    const bool is_zoomed = ImGui::IsItemHovered() && io.MouseWheel != 0;
    if (is_dragged || is_zoomed) {
        const glm::vec2 anchor_uv = get_uv(is_dragged ? mouse - to_glm(io.MouseDelta) : mouse);
        display_.zoom = std::clamp(display_.zoom * std::pow(1.3F, io.MouseWheel), 1.0F, 2048.0F);
        display_.center =
            glm::clamp(display_.center + anchor_uv - get_uv(mouse), 0.5F / display_.zoom, 1 - 0.5F / display_.zoom);
    }
    hover_text_.clear();
    const glm::ivec2 texel = glm::floor(get_uv(mouse) * glm::vec2(subresource.size()));
    if (ImGui::IsItemHovered() && texel == glm::clamp(texel, {0, 0}, subresource.size() - 1)) {
        const glm::vec4 value = viewport_renderer_.get_texel_reader().read_texel(subresource, texel);
        const std::vector numbers(
            &value.x, &value.x + inspect::get_texture_format(subresource.texture.get_options()).channel_count);
        hover_text_ = std::format("{}, {}:   {}", texel.x, texel.y, inspect::format_value(numbers));
    }
    return is_dragged || is_zoomed;
}

void TexturePanel::show(const inspect::TextureReport& texture) {
    bool changed = std::exchange(name_, texture.name) != texture.name;
    if (changed) {
        display_ = {};
        is_auto_range_ = texture.texture.get_aspect() == VK_IMAGE_ASPECT_DEPTH_BIT;
    }
    inspect::Subresource subresource{texture.texture};
    changed = show_options(subresource) || changed;
    changed =
        std::exchange(frame_, viewport_renderer_.get_frame_count()) != viewport_renderer_.get_frame_count() || changed;
    if (changed && is_auto_range_)
        display_.range = viewport_renderer_.get_texel_reader().compute_range(subresource, display_.channel);

    const glm::vec2 available_size = to_glm(ImGui::GetContentRegionAvail());
    const glm::vec2 size = glm::max(
        glm::floor(glm::vec2(available_size.x, std::min(available_size.x, available_size.y - em(1.6F)))), em(4));
    ImGui::InvisibleButton("canvas", to_imgui(size));
    changed = handle_mouse(subresource, size) || changed;
    if (changed || !preview_ || inspect::Subresource{preview_}.size() != glm::ivec2(size)) {
        viewport_renderer_.get_texel_reader().visualize(subresource, display_, size, preview_);
        ++redraw_count_;
    }
    ImGui::GetWindowDrawList()->AddRectFilled(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), palette::backdrop);
    ImGui::GetWindowDrawList()->AddImage(to_texture_id(preview_), ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
    hover_text_.empty() ? draw_text("Hover for a value; scroll to zoom, drag to pan.", palette::muted)
                        : draw_text(hover_text_);
}

}  // namespace relief::viewer
