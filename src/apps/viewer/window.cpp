#include "apps/viewer/window.hpp"

#include <algorithm>
#include <utility>

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <glm/common.hpp>
#include <imgui.h>

#include "apps/viewer/viewer.hpp"

namespace relief::viewer {
namespace {

[[noreturn]] void throw_glfw_error() {
    const char* message = nullptr;
    glfwGetError(&message);
    throw WindowError(message != nullptr ? message : "GLFW gave no error description");
}

Window& get_owner(GLFWwindow* window) {
    return *static_cast<Window*>(glfwGetWindowUserPointer(window));
}

glm::ivec2 get_default_size() {
    glm::ivec2 size(1440, 900);
    if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
        glm::ivec2 work_area(0);
        glm::vec2 scale(1);
        glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &work_area.x, &work_area.y);
        glfwGetMonitorContentScale(monitor, &scale.x, &scale.y);
        if (work_area.x > 0 && work_area.y > 0) size = glm::min(glm::vec2(size) * scale, glm::vec2(work_area) * 0.9F);
    }
    return size;
}

}  // namespace

Window::Window(std::optional<glm::ivec2> size) {
    if (glfwInit() == GLFW_FALSE) throw_glfw_error();
    glfw_ = {nullptr, [](void*) { glfwTerminate(); }};
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "Relief");
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "relief");
    if (!size) size = get_default_size();
    window_ = glfwCreateWindow(size->x, size->y, "Relief", nullptr, nullptr);
    if (window_ == nullptr) throw_glfw_error();
    install_callbacks();

    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().ConfigInputTextCursorBlink = false;  // blinking would redraw an idle window
    ImGui::GetIO().ConfigDragClickToInputText = true;
    ImGui_ImplGlfw_InitForVulkan(window_, false);
}

Window::~Window() {
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
}

void Window::install_callbacks() {
    using Kind = Event::Kind;
    glfwSetWindowUserPointer(window_, this);
    glfwSetCursorPosCallback(window_, [](GLFWwindow* window, double x, double y) {
        int width = 0;
        glfwGetWindowSize(window, &width, nullptr);
        const float density = static_cast<float>(get_owner(window).get_framebuffer_size().x) / std::max(width, 1);
        get_owner(window).events_.push_back({.kind = Kind::move, .amount = glm::vec2(x, y) * density});
    });
    glfwSetScrollCallback(window_, [](GLFWwindow* window, double x, double y) {
        get_owner(window).events_.push_back({.kind = Kind::scroll, .amount = {x, y}});
    });
    glfwSetCharCallback(window_, [](GLFWwindow* window, unsigned code) {
        get_owner(window).events_.push_back({Kind::text, static_cast<int>(code)});
    });
    glfwSetMouseButtonCallback(window_, [](GLFWwindow* window, int button, int action, int) {
        get_owner(window).events_.push_back({Kind::button, button, action == GLFW_PRESS});
    });
    glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int, int action, int) {
        if (key == GLFW_KEY_UNKNOWN || action == GLFW_REPEAT) return;
        get_owner(window).events_.push_back({Kind::key, key, action == GLFW_PRESS});
    });
    glfwSetDropCallback(window_, [](GLFWwindow* window, int count, const char** paths) {
        // Several dropped files are taken to be one material's maps, so open their directory.
        const std::filesystem::path first = paths[0];
        get_owner(window).input_.dropped_path = count > 1 ? first.parent_path() : first;
    });
    glfwSetWindowCloseCallback(window_, [](GLFWwindow* window) { get_owner(window).input_.is_close_requested = true; });
    glfwSetWindowFocusCallback(window_, [](GLFWwindow* window, int focused) {
        if (focused != 0) get_owner(window).input_.gained_focus = true;
    });
    glfwSetWindowRefreshCallback(window_, [](GLFWwindow* window) { get_owner(window).input_.is_exposed = true; });
    glfwSetFramebufferSizeCallback(window_,
                                   [](GLFWwindow* window, int, int) { get_owner(window).input_.is_exposed = true; });
    glfwSetWindowContentScaleCallback(
        window_, [](GLFWwindow* window, float, float) { get_owner(window).input_.is_exposed = true; });
}

std::vector<std::string> Window::get_instance_extensions() {
    std::uint32_t count = 0;
    const char** names = glfwGetRequiredInstanceExtensions(&count);
    if (names == nullptr) throw_glfw_error();
    return {names, names + count};
}

glm::ivec2 Window::get_framebuffer_size() const {
    glm::ivec2 size(0);
    if (glfwGetWindowAttrib(window_, GLFW_ICONIFIED) == 0) glfwGetFramebufferSize(window_, &size.x, &size.y);
    return size;
}

float Window::get_content_scale() const {
    float scale = 1;
    glfwGetWindowContentScale(window_, &scale, nullptr);
    return std::clamp(scale, 0.75F, 4.0F);
}

void Window::set_title(const std::string& title) {
    if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_, title.c_str());
}

bool Window::poll() {
    glfwPollEvents();
    return !events_.empty() || input_.is_exposed || input_.dropped_path || input_.is_close_requested;
}

void Window::wait(std::optional<double> timeout_seconds) {
    timeout_seconds ? glfwWaitEventsTimeout(*timeout_seconds) : glfwWaitEvents();
}

void Window::wait_until_shown() {
    while (get_framebuffer_size().x == 0 || get_framebuffer_size().y == 0) {
        if (input_.is_close_requested) glfwRestoreWindow(window_);
        glfwWaitEvents();
    }
    input_.is_exposed = true;
}

void Window::wake() {
    glfwPostEmptyEvent();
}

void Window::apply(const Event& event) {
    switch (event.kind) {
    case Event::Kind::move:
        mouse_ = event.amount;
        break;
    case Event::Kind::scroll:
        ImGui_ImplGlfw_ScrollCallback(window_, event.amount.x, event.amount.y);
        input_.has_scrolled = true;
        break;
    case Event::Kind::text:
        ImGui_ImplGlfw_CharCallback(window_, event.code);
        break;
    case Event::Kind::button:
        buttons_ = event.down ? buttons_ | 1U << event.code : buttons_ & ~(1U << event.code);
        break;
    case Event::Kind::key:
        ImGui_ImplGlfw_KeyCallback(window_, event.code, 0, event.down ? GLFW_PRESS : GLFW_RELEASE, 0);
        if (!event.down) break;
        input_.key = event.code;
        if (const char* name = glfwGetKeyName(event.code, 0)) {
            // On non-Latin layouts, shortcuts use the QWERTY key positions.
            input_.character = name[1] == 0 ? name[0] : static_cast<char>(std::tolower(event.code & 0x7f));
        }
    }
}

Input Window::take_input() {
    ImGui_ImplGlfw_NewFrame();
    const auto is_button_or_key = [](const Event& event) { return event.kind >= Event::Kind::button; };
    while (!events_.empty()) {
        const Event event = events_.front();
        events_.pop_front();
        apply(event);
        if (is_button_or_key(event) || (!events_.empty() && is_button_or_key(events_.front()))) break;
    }
    ImGuiIO& io = ImGui::GetIO();
    const glm::vec2 size = get_framebuffer_size();
    // The window may have been minimized since the caller checked, and ImGui asserts on an empty layout.
    if (size.x > 0 && size.y > 0) io.DisplaySize = {size.x, size.y};
    io.MousePos = {mouse_.x, mouse_.y};
    for (int i = 0; i < ImGuiMouseButton_COUNT; ++i) io.MouseDown[i] = (buttons_ >> i & 1) != 0;
    return std::exchange(input_, {});
}

}  // namespace relief::viewer
