#include "apps/viewer/main_window.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include <GLFW/glfw3.h>

#include "apps/demo/demo.hpp"
#include "apps/viewer/camera_controls.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"

namespace relief::viewer {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
namespace {

/// Motion is considered to have ended after this long without input; pauses in a drag or scroll are shorter.
constexpr auto motion_timeout = 200ms;

std::string format_file_list(const PathSet& files) {
    if (files.size() > 3) return std::format("{} files", files.size());
    std::vector<std::string> names;
    for (const fs::path& file : files) names.push_back(get_display_name(file));
    return join(names, ", ");
}

bool is_key_held() {
    const std::span<const bool> keys(ImGui::GetIO().KeysDown, GLFW_KEY_LEFT_SHIFT);  // modifiers come last
    return std::ranges::contains(keys, true);
}

bool draw_toolbar_button(const char* label, std::string_view help, bool is_enabled = true, bool is_on = false) {
    ImGui::BeginDisabled(!is_enabled);
    const bool clicked = draw_toggle_button(label, is_on);
    ImGui::EndDisabled();
    show_tooltip(help);
    ImGui::SameLine();
    return clicked;
}

}  // namespace

MainWindow::MainWindow(render::Renderer& renderer, const ViewerOptions& options)
    : renderer_(renderer),
      options_(options),
      document_(renderer, Window::wake),
      viewport_renderer_(renderer),
      ui_state_{options.frame},
      next_input_(options.input) {
    document_.city_options = options.city;
    document_.city_options.is_streaming = true;
    ui_state_.is_playing = options.city.path.has_value();
}

void MainWindow::show_status(const std::string& message, bool is_error) {
    options_.log(message);
    message_ = message;
    message_is_error_ = is_error;
    message_deadline_ = Clock::now() + (is_error ? 12s : 5s);
}

bool MainWindow::try_action(const std::function<void()>& action) {
    try {
        action();
        return true;
    } catch (const std::runtime_error& error) {
        show_status(error.what(), true);
        return false;
    }
}

void MainWindow::run_after_save_prompt(std::function<void()> action) {
    if (document_.is_modified()) {
        pending_action_ = std::move(action);
    } else {
        action();
    }
}

void MainWindow::open(const fs::path& input, const InputGenerator& generator) {
    run_after_save_prompt([this, input, generator] {
        next_input_ = input;
        next_generator_ = generator;
    });
}

void MainWindow::open_file_browser() {
    browser_.open(document_.get_input().has_parent_path() ? document_.get_input().parent_path() : ".");
}

bool MainWindow::save() {
    return !document_.is_modified() || try_action([&] {
        const PathSet files = document_.save();
        show_status("Saved " + (files.size() == 1 ? files.begin()->string() : format_file_list(files)));
    });
}

void MainWindow::save_screenshot() {
    try_action([&] {
        const std::string name = get_display_name(document_.get_input());
        const fs::path file =
            fs::absolute(make_unused_path(name.substr(0, name.find_first_of("./", 1)) + "-view", ".png"));
        write_image(file, viewport_renderer_.capture_screenshot(ui_state_.divider));
        show_status("Saved " + file.string());
    });
}

void MainWindow::toggle_split() {
    const bool has_no_materials = document_.get_contents() && document_.get_contents()->materials.empty();
    if (has_no_materials && !document_.get_split())
        return show_status("The split view needs a scene with at least one material");
    document_.set_split(document_.get_split() ? std::nullopt : std::optional(std::array{Method::normal, Method::cone}));
}

void MainWindow::handle_key(int key) {
    if (key == GLFW_KEY_H || key == GLFW_KEY_F1) shows_help_ = !shows_help_;
    if (key == GLFW_KEY_F5 && !document_.get_input().empty()) document_.reload();
    if (!document_.get_contents()) return;
    switch (key) {
    case GLFW_KEY_F:
        frame_bounds(document_.camera, document_.get_bounds(), viewport_rect_.size().x / viewport_rect_.size().y);
        return fit_clip_planes(document_.camera, document_.get_bounds());
    case GLFW_KEY_HOME:
        return document_.reset_camera();
    case GLFW_KEY_L:
        ui_state_.selected_light =
            (ui_state_.selected_light + 1) % std::max(static_cast<int>(document_.lighting.lights.size()), 1);
        return;
    case GLFW_KEY_V:
        return toggle_split();
    default:
        break;
    }
    for (const auto& [toggle_key, flag] : {std::pair(GLFW_KEY_C, &ui_state_.is_light_orbiting),
                                           {GLFW_KEY_M, &ui_state_.shows_gizmos},
                                           {GLFW_KEY_T, &ui_state_.is_playing},
                                           {GLFW_KEY_I, &ui_state_.is_inspecting},
                                           {GLFW_KEY_TAB, &ui_state_.shows_panel},
                                           {GLFW_KEY_P, &is_screenshot_requested_}}) {
        if (key == toggle_key) *flag = !*flag;
    }
}

void MainWindow::handle_input(const Input& input) {
    const ImGuiIO& io = ImGui::GetIO();
    if (input.gained_focus) document_.check_files();
    if (input.dropped_path) open(*input.dropped_path);
    if (input.is_close_requested || (io.KeyCtrl && input.character == 'q'))
        run_after_save_prompt([this] { is_finished_ = true; });
    if (io.KeyCtrl && input.character == 's') save();
    if (io.KeyCtrl && input.character == 'o') open_file_browser();
    if (input.key == GLFW_KEY_ESCAPE) {
        shows_help_ = false;
        pending_action_ = nullptr;
        browser_.close();
    }
    if (!io.WantTextInput && !io.KeyCtrl && !io.KeyAlt && !io.KeySuper) handle_key(input.key);
}

void MainWindow::show_toolbar(const Rect& rect) {
    const bool is_open = document_.get_contents() != nullptr;
    const bool is_modified = document_.is_modified();
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding,
                        {em(0.6F), std::floor((rect.size().y - ImGui::GetFrameHeight()) / 2)});
    begin_fixed_window("toolbar", rect, ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
    ImGui::PopStyleVar();
    const auto add_spacing = [] { ImGui::SameLine(0, em(1.6F)); };
    if (draw_toolbar_button("Open…", "A material, scene, mesh or city (Ctrl + O)")) open_file_browser();
    if (draw_toolbar_button("Save", "Write the changed values into their files (Ctrl + S)", is_modified, is_modified))
        save();
    if (draw_toolbar_button("Revert", "Discard unsaved changes", is_modified)) document_.revert();
    add_spacing();
    if (draw_toolbar_button("Compare", "Two methods side by side, with their times (V)", is_open,
                            is_open && document_.get_split()))
        toggle_split();
    if (draw_toolbar_button("Inspect", "Pixels, passes, textures and memory (I)", is_open,
                            is_open && ui_state_.is_inspecting))
        ui_state_.is_inspecting = !ui_state_.is_inspecting;
    add_spacing();
    if (draw_toolbar_button("Screenshot", "Write a PNG screenshot to the working directory (P)", is_open))
        is_screenshot_requested_ = true;
    if (draw_toolbar_button("Keys", "Keyboard and mouse controls (H)", true, shows_help_)) shows_help_ = true;
    ImGui::AlignTextToFramePadding();
    if (is_open) draw_right_aligned_text(get_display_name(document_.get_input()), palette::muted);
    ImGui::End();
}

void MainWindow::show_status_bar(const Rect& rect) {
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(0.7F), em(0.3F)});
    begin_fixed_window("status", rect, ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
    ImGui::PopStyleVar();
    const std::optional<LoadStatus> status = document_.get_load_status();
    if (status && document_.get_contents() && Clock::now() - status->start_time > motion_timeout) {
        draw_text(std::format("{}… {:.0f}%", status->stage, 100 * status->fraction), palette::accent);
    } else if (Clock::now() < message_deadline_) {
        draw_text(message_, message_is_error_ ? palette::error : palette::text);
    } else {
        draw_text(document_.get_contents() ? "Drag to orbit, scroll to zoom. H lists the keys." : "", palette::muted);
    }
    std::string statistics = renderer_.get_device().get_info().name;
    if (viewport_renderer_.get_images().size() == 1) {
        statistics =
            std::format("{}   ·   {} × {}   ·   {}", format_duration(viewport_renderer_.get_images()[0].milliseconds),
                        ui_state_.frame.width, ui_state_.frame.height, statistics);
    }
    ImGui::SameLine(0, em(2));
    draw_right_aligned_text(statistics, palette::muted);
    ImGui::End();
}

void MainWindow::show_overlays() {
    const Rect window_rect{{0, 0}, to_glm(ImGui::GetIO().DisplaySize)};
    const std::optional<LoadStatus> status = document_.get_load_status();
    const bool is_covered = pending_action_ || browser_.is_open() || shows_help_;
    if (!document_.get_contents() && !document_.get_error() && !document_.get_input().empty()) {
        show_loading(viewport_rect_, document_.get_input(), status.value_or(LoadStatus()));
    } else if (!document_.get_contents() && !is_covered) {
        const WelcomeChoice choice = show_welcome(viewport_rect_, previous_input_);
        if (choice == WelcomeChoice::browse) open_file_browser();
        if (choice == WelcomeChoice::sample) {
            open(render::get_demo_material_path(get_sample_directory()),
                 [](const Progress& progress) { render::write_demo(get_sample_directory(), false, progress); });
        }
        if (choice == WelcomeChoice::back) open(previous_input_);
    }
    if (document_.get_error() && !is_covered)
        show_error(viewport_rect_, *document_.get_error(), !viewport_renderer_.get_images().empty());
    if (pending_action_) {
        const UnsavedChoice choice = show_unsaved_dialog(window_rect, document_.get_input());
        if (choice == UnsavedChoice::discard || (choice == UnsavedChoice::save && save())) pending_action_();
        if (choice != UnsavedChoice::none) pending_action_ = nullptr;
    } else if (browser_.is_open()) {
        if (const auto choice = browser_.show(window_rect)) open(*choice);
    } else if (shows_help_) {
        shows_help_ = show_help(window_rect);
    }
}

void MainWindow::build_ui() {
    const glm::vec2 size = to_glm(ImGui::GetIO().DisplaySize);
    const float top = em(2.6F);
    const float bottom = std::max(size.y - em(1.65F), top + 1);
    const float panel_width = ui_state_.is_inspecting ? em(30) : ui_state_.shows_panel ? em(20) : 0;
    viewport_rect_ = {{0, top}, {std::ceil(std::max(size.x - panel_width, size.x / 2)), bottom}};
    if (!next_input_.empty()) {
        if (document_.get_contents()) previous_input_ = document_.get_input();
        document_.open(std::exchange(next_input_, {}), viewport_rect_.size().x / viewport_rect_.size().y,
                       next_generator_);
        if (options_.starts_split && load_count_ == 0 && !document_.get_split()) toggle_split();
        ui_state_.selected_light = 0;
        ui_state_.inspected_pixel.reset();
        reported_error_.clear();
    }
    show_toolbar({{0, 0}, {size.x, top}});
    show_status_bar({{0, bottom}, size});
    if (!document_.get_contents()) {
        viewport_rect_.max.x = size.x;
        return show_overlays();
    }
    ui_state_.frame.width = static_cast<int>(viewport_rect_.size().x);
    ui_state_.frame.height = static_cast<int>(viewport_rect_.size().y);
    ui_state_.frame.time_draws = ui_state_.is_inspecting;
    // After an idle wait, DeltaTime includes the wait and does not measure how long a key has been held.
    const float delta_seconds = was_animating_ ? std::min(ImGui::GetIO().DeltaTime, 0.25F) : 1.0F / 60;
    if (ui_state_.is_playing) ui_state_.frame.time += delta_seconds;
    viewport_.show(viewport_rect_, delta_seconds);
    if (!ui_state_.is_inspecting) inspector_.close();
    if (panel_width > 0) {
        begin_fixed_window("panel", {{viewport_rect_.max.x, top}, {size.x, bottom}});
        ui_state_.is_inspecting ? inspector_.show() : settings_.show();
        ImGui::End();
    }
    show_overlays();
}

void MainWindow::report_load(const LoadResult& result) {
    const inspect::MemoryReport memory(renderer_.get_device());
    const std::chrono::duration<double, std::milli> time = Clock::now() - result.start_time;
    ++load_count_;
    const bool is_reload = !result.changed.empty();
    show_status(std::format("{} {} in {:.0f} ms ({} GPU objects, {})", is_reload ? "Reloaded" : "Loaded",
                            is_reload ? format_file_list(result.changed) : get_display_name(result.input), time.count(),
                            memory.objects.size(), inspect::format_bytes(memory.bytes)));
    for (const std::string& warning : result.contents->variants[0].loaded.warnings) show_status(warning);
}

bool MainWindow::is_animating() const {
    return is_key_held() || (document_.get_contents() && (ui_state_.is_light_orbiting || ui_state_.is_playing));
}

void MainWindow::update(const Input& input) {
    const bool had_contents = document_.get_contents() != nullptr;
    const std::optional<LoadResult> result = document_.update();
    ImGui::NewFrame();
    handle_input(input);
    build_ui();
    ImGui::Render();

    was_animating_ = is_animating();
    if (was_animating_ || ImGui::IsAnyMouseDown() || input.has_scrolled)
        motion_deadline_ = Clock::now() + motion_timeout;
    viewport_renderer_.update(document_, ui_state_.frame, Clock::now() < motion_deadline_ && !is_screenshot_requested_);
    if (std::exchange(is_screenshot_requested_, false) && !viewport_renderer_.get_images().empty()) save_screenshot();

    const std::string error_message = document_.get_error() ? document_.get_error()->message : "";
    if (error_message.empty() && result && (!had_contents || !result->changed.empty())) report_load(*result);
    if (std::exchange(reported_error_, error_message) != error_message && !error_message.empty())
        options_.log(error_message);
}

std::optional<MainWindow::Clock::time_point> MainWindow::get_next_update_time() const {
    const Clock::time_point now = Clock::now();
    if (is_animating() || !next_input_.empty()) return now;
    if (viewport_renderer_.is_provisional()) return std::max(now, motion_deadline_);
    if (document_.get_load_status()) return now + 100ms;
    return now < message_deadline_ ? std::optional(message_deadline_) : std::nullopt;
}

std::string MainWindow::get_title() const {
    if (document_.get_input().empty()) return "Relief";
    const char* state = document_.get_error() ? " (error)" : !document_.get_contents() ? " (loading)" : "";
    return std::format("{}{}{} – Relief", document_.is_modified() ? "*" : "", get_display_name(document_.get_input()),
                       state);
}

}  // namespace relief::viewer
