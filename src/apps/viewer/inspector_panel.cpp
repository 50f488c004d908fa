#include "apps/viewer/inspector_panel.hpp"

#include <algorithm>
#include <format>

#include "apps/viewer/widgets.hpp"

namespace relief::viewer {
namespace {

using Style = inspect::Series::Style;

enum Tab { pixel_tab, passes_tab, textures_tab, depth_tab, memory_tab };

ImU32 get_series_color(const inspect::Series& series, int alpha = 255) {
    return IM_COL32(series.color >> 16, series.color >> 8 & 255, series.color & 255, alpha);
}

void draw_path(const inspect::Series& series, const std::vector<ImVec2>& points, float bottom) {
    ImDrawList& draw_list = *ImGui::GetWindowDrawList();
    const int count = static_cast<int>(points.size());
    const float weight = series.weight * em(1) / 16;
    if (series.style == Style::dots) {
        for (const ImVec2 point : points) draw_list.AddCircleFilled(point, weight, get_series_color(series));
        return;
    }
    for (int i = 1; i < count && series.style == Style::area; ++i) {
        draw_list.AddRectFilled({points[i - 1].x, (points[i - 1].y + points[i].y) / 2}, {points[i].x, bottom},
                                get_series_color(series, 85));
    }
    const bool is_closed = series.style == Style::polygon;
    if (is_closed) draw_list.AddConvexPolyFilled(points.data(), count, get_series_color(series, 20));
    draw_list.AddPolyline(points.data(), count, get_series_color(series, is_closed ? 170 : 255),
                          is_closed ? ImDrawFlags_Closed : 0, weight);
}

void show_plot(const inspect::RayPlot& plot) {
    const glm::vec2 corner = to_glm(ImGui::GetCursorScreenPos());
    const Rect rect{corner, corner + glm::vec2(ImGui::GetContentRegionAvail().x, em(15))};
    ImGui::Dummy(to_imgui(rect.size()));
    ImDrawList& draw_list = *ImGui::GetWindowDrawList();
    draw_list.AddRectFilled(to_imgui(rect.min), to_imgui(rect.max), palette::backdrop);
    draw_list.PushClipRect(to_imgui(rect.min), to_imgui(rect.max), true);
    for (const inspect::Series& series : plot.series) {
        for (const std::vector<glm::vec2>& path : series.paths) {
            std::vector<ImVec2> points;
            for (const glm::vec2 point : path) {
                const glm::vec2 fraction = (point - plot.min) / (plot.max - plot.min);
                points.push_back(to_imgui(rect.min + glm::vec2(fraction.x, 1 - fraction.y) * rect.size()));
            }
            draw_path(series, points, rect.max.y);
        }
    }
    draw_list.PopClipRect();

    for (const inspect::Series& series : plot.series) {
        const float right = ImGui::GetItemRectMax().x + ImGui::CalcTextSize(series.name.c_str()).x + em(1);
        if (right < rect.max.x) ImGui::SameLine(0, em(0.8F));
        draw_text(series.name, get_series_color(series));
    }
    draw_text(plot.caption, palette::muted);
}

/// Draws a collapsible tree node with a right-aligned `value_text`. If it returns true, call end_tree_node().
bool begin_tree_node(int id, const std::string& name, const std::string& value_text = "", bool starts_open = false) {
    request_glyphs(name);
    ImGui::PushID(id);
    const bool is_open = ImGui::TreeNodeEx(
        "", ImGuiTreeNodeFlags_SpanAvailWidth | (starts_open ? ImGuiTreeNodeFlags_DefaultOpen : 0), "%s", name.c_str());
    if (!value_text.empty()) {
        ImGui::SameLine();
        draw_right_aligned_text(value_text);
    }
    if (!is_open) ImGui::PopID();
    return is_open;
}

void end_tree_node() {
    ImGui::TreePop();
    ImGui::PopID();
}

void show_collapsible_properties(int id, const std::string& title, const inspect::PropertyList& properties) {
    if (properties.empty() || !begin_tree_node(id, title)) return;
    draw_properties(properties);
    end_tree_node();
}

void show_property_section(const char* title, const inspect::PropertyList& properties) {
    if (properties.empty()) return;
    draw_heading(title);
    draw_properties(properties);
}

void show_pixel_draw(const inspect::PixelDraw& event) {
    if (event.ray) show_plot(*event.ray);
    show_property_section("debug()", event.debug);
    show_property_section("Output", event.output);
    if (event.ray) show_property_section("Ray", event.ray->properties);
    show_collapsible_properties(0, "Parameters", event.parameters);
    show_collapsible_properties(1, "State", event.draw.state);
}

void show_passes(const inspect::FrameReport& report) {
    draw_text("Frame", palette::text, Font::bold);
    ImGui::SameLine();
    draw_right_aligned_text(format_duration(report.milliseconds));
    for (int i = 0; i < std::ssize(report.passes); ++i) {
        const inspect::PassReport& pass = report.passes[i];
        const bool is_open = begin_tree_node(i, pass.name, format_duration(pass.milliseconds), pass.name == "scene");
        const glm::vec2 start(ImGui::GetWindowPos().x + ImGui::GetWindowContentRegionMin().x,
                              ImGui::GetItemRectMax().y + em(0.1F));
        const float length = (ImGui::GetItemRectMax().x - start.x) *
                             static_cast<float>(pass.milliseconds / std::max(report.milliseconds, 1e-9));
        ImGui::GetWindowDrawList()->AddRectFilled(to_imgui(start), to_imgui(start + glm::vec2(length, em(0.12F))),
                                                  palette::accent);
        if (!is_open) continue;
        draw_properties(pass.targets);
        for (int k = 0; k < std::ssize(pass.draws); ++k) {
            const inspect::DrawReport& draw = pass.draws[k];
            if (!begin_tree_node(
                    k, draw.instance_count > 1 ? std::format("{} × {}", draw.mesh, draw.instance_count) : draw.mesh,
                    format_duration(draw.milliseconds)))
                continue;
            draw_properties({{"material", draw.material}, {"triangles", std::to_string(draw.triangle_count)}});
            draw_properties(draw.state);
            end_tree_node();
        }
        end_tree_node();
    }
}

void show_memory(const inspect::MemoryReport& memory) {
    draw_text(std::format("{} GPU objects", memory.objects.size()), palette::text, Font::bold);
    ImGui::SameLine();
    draw_right_aligned_text(inspect::format_bytes(memory.bytes));
    if (!ImGui::BeginTable("objects", 3, ImGuiTableFlags_BordersInnerH)) return;
    ImGui::TableSetupColumn("name");
    ImGui::TableSetupColumn("kind", ImGuiTableColumnFlags_WidthFixed, em(5));
    ImGui::TableSetupColumn("memory", ImGuiTableColumnFlags_WidthFixed, em(5));
    for (const gpu::LiveObject& object : memory.objects) {
        ImGui::TableNextColumn();
        draw_text(std::filesystem::path(object.name).filename().string());
        ImGui::TableNextColumn();
        draw_text(object.kind, palette::muted);
        ImGui::TableNextColumn();
        if (object.byte_count > 0) draw_right_aligned_text(inspect::format_bytes(object.byte_count));
    }
    ImGui::EndTable();
}

}  // namespace

void InspectorPanel::probe_pixel() {
    const render::FrameOptions& frame = ui_state_.frame;
    const glm::ivec2 pixel = *ui_state_.inspected_pixel =
        glm::clamp(*ui_state_.inspected_pixel, {0, 0}, {frame.width - 1, frame.height - 1});
    if (pixel != pixel_report_.pixel) tab_ = pixel_tab;
    if (tab_ != pixel_tab || (pixel == pixel_report_.pixel && (pixel_frame_ == viewport_renderer_.get_frame_count() ||
                                                               viewport_renderer_.is_provisional())))
        return;
    const std::vector<SceneVariant>& variants = document_.get_contents()->variants;
    const std::size_t variant_index = pixel.x < ui_state_.divider * frame.width ? 0 : variants.size() - 1;
    pixel_report_ = {pixel};
    pixel_error_.clear();
    pixel_frame_ = viewport_renderer_.get_frame_count();
    try {
        pixel_report_ = inspect::make_pixel_report(renderer_, variants[variant_index].loaded,
                                                   document_.get_scene(variant_index), frame, pixel);
    } catch (const Error& error) {
        pixel_error_ = error.what();
    }
}

void InspectorPanel::show_pixel() {
    const inspect::NanPixels nans =
        viewport_renderer_.get_images().empty() ? inspect::NanPixels() : viewport_renderer_.get_images().back().nans;
    if (nans.count > 0 && ImGui::Button("Go to the first NaN pixel", {-FLT_MIN, 0}))
        ui_state_.inspected_pixel = nans.first;
    if (!ui_state_.inspected_pixel)
        return draw_paragraph("Click a pixel to see its draw calls, their output and the relief ray.");
    draw_text(std::format("Pixel {}, {}", pixel_report_.pixel.x, pixel_report_.pixel.y), palette::text, Font::bold);
    if (!pixel_error_.empty()) return draw_paragraph(pixel_error_, palette::error);
    if (pixel_report_.draws.empty()) return draw_paragraph("No draw wrote to this pixel.");
    for (int reverse_index = 0; reverse_index < std::ssize(pixel_report_.draws); ++reverse_index) {
        const inspect::PixelDraw& event = pixel_report_.draws[pixel_report_.draws.size() - 1 - reverse_index];
        const std::string name = std::format("{} · {}", event.draw.mesh, get_display_name(event.draw.material));
        if (reverse_index == 0) {
            ImGui::SameLine();
            draw_right_aligned_text(name, palette::muted);
            show_pixel_draw(event);
        } else if (begin_tree_node(reverse_index + 1, "Earlier draw: " + name)) {
            show_pixel_draw(event);
            end_tree_node();
        }
    }
}

void InspectorPanel::show() {
    if (ui_state_.inspected_pixel) probe_pixel();
    draw_tab_bar(std::array{"Pixel", "Passes", "Textures", "Depth", "Memory"}, tab_);
    ImGui::Dummy({0, em(0.2F)});
    const inspect::FrameReport& report = viewport_renderer_.get_report();
    if (tab_ == pixel_tab) return show_pixel();
    if (tab_ == memory_tab) return show_memory(inspect::MemoryReport(renderer_.get_device()));
    if (report.textures.empty()) return;
    if (tab_ == passes_tab) return show_passes(report);
    if (tab_ == depth_tab) return depth_panel_.show(report.textures[report.depth_buffer_index]);
    std::vector<std::string> names(report.textures.size());
    std::ranges::transform(report.textures, names.begin(), &inspect::TextureReport::name);
    texture_index_ = std::min(texture_index_, static_cast<int>(names.size()) - 1);
    ImGui::SetNextItemWidth(-FLT_MIN);
    draw_combo("##texture", names, texture_index_);
    texture_panel_.show(report.textures[texture_index_]);
}

void InspectorPanel::close() {
    texture_panel_.close();
    depth_panel_.close();
}

}  // namespace relief::viewer
