#include "apps/viewer/overlays.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include <imgui_stdlib.h>

namespace relief::viewer {
namespace fs = std::filesystem;
namespace {

constexpr glm::vec2 center_pivot(0.5F);

float fit_width(const Rect& rect, float ems) {
    return std::max(std::min(em(ems), rect.size().x - em(2)), em(4));
}

/// Positions the cursor for a centered row of `count` buttons, and returns the width of one button.
float begin_button_row(int count) {
    const float width = em(9);
    ImGui::SetCursorPosX(
        std::round((ImGui::GetWindowWidth() - count * width - (count - 1) * ImGui::GetStyle().ItemSpacing.x) / 2));
    return width;
}

void show_shortcuts(const char* title, std::initializer_list<std::pair<const char*, const char*>> keys) {
    draw_heading(title);
    const float left = ImGui::GetCursorPosX();
    for (const auto& [key, description] : keys) {
        draw_text(key, palette::accent);
        ImGui::SameLine();
        ImGui::SetCursorPosX(left + em(8));
        draw_text(description);
    }
}

/// Draws the logo: a cobblestone height profile and a ray that hits it.
void draw_logo() {
    const glm::vec2 size(em(11), em(4));
    const glm::vec2 corner(ImGui::GetWindowPos().x + (ImGui::GetWindowWidth() - size.x) / 2,
                           ImGui::GetCursorScreenPos().y);
    ImGui::Dummy(to_imgui(size));
    const auto get_profile_point = [&](float x) {
        return corner + size * glm::vec2(x, 0.95F - 0.45F * std::pow(std::abs(std::sin(9.4248F * x)), 0.6F));
    };
    ImDrawList& draw_list = *ImGui::GetWindowDrawList();
    for (int i = 0; i <= 120; ++i) draw_list.PathLineTo(to_imgui(get_profile_point(i / 120.0F)));
    draw_list.PathStroke(palette::muted, 0, em(0.14F));
    draw_list.AddLine(to_imgui(corner + size * glm::vec2(0.33F, 0)), to_imgui(get_profile_point(0.725F)),
                      palette::accent, em(0.14F));
    draw_list.AddCircleFilled(to_imgui(get_profile_point(0.725F)), em(0.28F), palette::accent);
}

}  // namespace

WelcomeChoice show_welcome(const Rect& rect, const fs::path& previous) {
    WelcomeChoice choice = WelcomeChoice::none;
    begin_overlay("welcome", rect.interpolate({0.5F, 0.48F}), center_pivot, fit_width(rect, 34),
                  ImGuiWindowFlags_NoBackground);
    draw_logo();
    ImGui::Dummy({0, em(0.5F)});
    draw_centered_text("Drop a material here", palette::text, Font::title);
    draw_centered_text("A directory or zip of maps, or just a normal or height map.", palette::muted);
    draw_centered_text("Scenes, meshes and cities open too.", palette::muted);
    ImGui::Dummy({0, em(0.8F)});
    const float width = begin_button_row(previous.empty() ? 2 : 3);
    if (draw_toggle_button("Try the sample", true, width)) choice = WelcomeChoice::sample;
    ImGui::SameLine();
    if (ImGui::Button("Open…", {width, 0})) choice = WelcomeChoice::browse;
    if (!previous.empty()) {
        ImGui::SameLine();
        if (ImGui::Button("Go back", {width, 0})) choice = WelcomeChoice::back;
        show_tooltip(previous.string());
    }
    ImGui::End();
    return choice;
}

void show_loading(const Rect& rect, const fs::path& input, const LoadStatus& status) {
    begin_overlay("loading", rect.interpolate(center_pivot), center_pivot, fit_width(rect, 24),
                  ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoInputs);
    draw_centered_text(get_display_name(input), palette::text, Font::bold);
    ImGui::ProgressBar(status.fraction, {-FLT_MIN, em(0.3F)}, "");
    draw_centered_text(status.stage, palette::muted);
    ImGui::End();
}

void show_error(const Rect& rect, const LoadError& error, bool has_image) {
    ImGui::PushStyleColor(ImGuiCol_Border, palette::error);
    begin_overlay("error", rect.interpolate({0.5F, 1}) - glm::vec2(0, em(1)), {0.5F, 1}, fit_width(rect, 52),
                  ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PopStyleColor();
    const std::string_view message = error.location ? error.location->message : error.message;
    if (error.location) {
        draw_text(std::format("{}, line {}", error.location->file.string(), error.location->line), palette::error,
                  Font::bold);
    }
    draw_paragraph(message.substr(0, 1000), error.location ? palette::text : palette::error);
    if (error.location) {
        ImGui::Separator();
        for (const auto& [line, source] : error.location->excerpt) {
            const bool is_error_line = line == error.location->line;
            draw_text(std::to_string(line), is_error_line ? palette::error : palette::muted);
            ImGui::SameLine(em(4));
            draw_text(source, is_error_line ? palette::text : palette::muted,
                      is_error_line ? Font::bold : Font::regular);
        }
        ImGui::Separator();
    }
    if (has_image) draw_paragraph("Showing the last valid frame. Fix the file and save it.");
    ImGui::End();
}

bool show_help(const Rect& rect) {
    begin_overlay("help", rect.interpolate(center_pivot), center_pivot, fit_width(rect, 48));
    if (ImGui::BeginTable("keys", rect.size().x > em(48) ? 2 : 1, ImGuiTableFlags_SizingStretchSame)) {
        ImGui::TableNextColumn();
        show_shortcuts("Camera", {{"Drag", "orbit"},
                                  {"Shift + drag", "pan (or the middle button)"},
                                  {"Right drag", "look around"},
                                  {"Wheel", "zoom"},
                                  {"W  A  S  D", "fly; faster with Shift"},
                                  {"Q  E", "down, up"},
                                  {"F", "frame the scene"},
                                  {"Home", "reset the view"}});
        show_shortcuts("Light", {{"←  →  ↑  ↓", "move along X and Z"},
                                 {"Page Up, Down", "move along Y"},
                                 {"L", "select the next light"},
                                 {"C", "orbit the scene"},
                                 {"M", "show or hide the gizmos"}});
        ImGui::TableNextColumn();
        show_shortcuts("View", {{"V", "two methods side by side"},
                                {"I", "inspector; then click a pixel"},
                                {"T", "play or pause shader time"},
                                {"Tab", "show or hide the panel"},
                                {"F12", "RenderDoc capture"},
                                {"H", "this help"}});
        show_shortcuts("Files", {{"Ctrl + O", "open; or drag and drop"},
                                 {"Ctrl + S", "save changed values"},
                                 {"P", "save a screenshot"},
                                 {"F5", "reload (automatic on save)"},
                                 {"Ctrl + Q", "quit"}});
        show_shortcuts("Panel", {{"Ctrl + click", "type a number"}});
        ImGui::EndTable();
    }
    ImGui::End();
    return !ImGui::IsMouseClicked(ImGuiMouseButton_Left);
}

UnsavedChoice show_unsaved_dialog(const Rect& rect, const fs::path& input) {
    UnsavedChoice choice = UnsavedChoice::none;
    // A modal backdrop, which blocks clicks on the windows behind it.
    ImGui::PushStyleColor(ImGuiCol_WindowBg, IM_COL32(0, 0, 0, 130));
    ImGui::SetNextWindowPos(to_imgui(rect.min));
    ImGui::SetNextWindowSize(to_imgui(rect.size()));
    ImGui::Begin("modal backdrop", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
    ImGui::End();
    ImGui::PopStyleColor();
    ImGui::SetNextWindowFocus();
    begin_overlay("unsaved", rect.interpolate(center_pivot), center_pivot, fit_width(rect, 31));
    draw_centered_text(std::format("Save the changes to {}?", get_display_name(input)), palette::text, Font::bold);
    ImGui::Dummy({0, em(0.5F)});
    const float width = begin_button_row(3);
    if (draw_toggle_button("Save", true, width) || ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Enter), false))
        choice = UnsavedChoice::save;
    ImGui::SameLine();
    if (ImGui::Button("Discard", {width, 0})) choice = UnsavedChoice::discard;
    ImGui::SameLine();
    if (ImGui::Button("Cancel", {width, 0})) choice = UnsavedChoice::cancel;
    ImGui::End();
    return choice;
}

void FileBrowser::open(const fs::path& directory) {
    std::error_code error_code;
    directory_ = fs::weakly_canonical(fs::absolute(directory, error_code), error_code);
    path_text_ = directory_.string();
    entries_.clear();
    for (fs::directory_iterator iterator(directory_, error_code); iterator != fs::directory_iterator();
         iterator.increment(error_code)) {
        const std::string name = iterator->path().filename().string();
        if (!name.starts_with('.')) entries_.push_back(iterator->is_directory(error_code) ? name + '/' : name);
    }
    std::ranges::sort(entries_, {},
                      [](const std::string& name) { return std::pair(!name.ends_with('/'), to_lower(name)); });
    if (directory_.has_relative_path()) entries_.insert(entries_.begin(), "../");
    is_open_ = needs_focus_ = true;
}

std::optional<fs::path> FileBrowser::show(const Rect& rect) {
    std::optional<fs::path> choice;
    begin_overlay("browser", rect.interpolate(center_pivot), center_pivot, fit_width(rect, 38));
    draw_text("Open", palette::text, Font::bold);
    if (!ImGui::IsWindowAppearing() && std::exchange(needs_focus_, false)) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(-FLT_MIN);
    request_glyphs(path_text_);
    if (ImGui::InputText("##path", &path_text_,
                         ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll))
        choice = directory_ / path_text_;

    std::string clicked;
    ImGui::BeginChild(ImGui::GetID(directory_.string().c_str()),
                      {0, std::clamp(rect.size().y - em(11), em(4), em(22))});
    for (const std::string& name : entries_) {
        if (draw_list_item(name, false)) clicked = name;
    }
    ImGui::EndChild();
    if (clicked.ends_with('/')) {
        open(directory_ / clicked);
    } else if (!clicked.empty()) {
        choice = directory_ / clicked;
    }
    if (draw_toggle_button("Open this directory", true)) choice = directory_;
    show_tooltip("As a material's maps, or a city");
    ImGui::SameLine();
    if (ImGui::Button("Cancel") || choice) close();
    ImGui::End();
    return choice;
}

}  // namespace relief::viewer
