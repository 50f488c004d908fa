#include "viewer/desktop.hpp"

#include <csignal>
#include <format>
#include <fstream>
#include <optional>
#include <sstream>
#include <thread>

#include <X11/Xatom.h>
#include <X11/Xlib.h>
#include <X11/Xutil.h>

#include "base/files.hpp"
#include "fixtures/process_status.hpp"

namespace relief::test {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
namespace {

std::string get_property(Display* display, Window window, const char* name) {
    Atom type = 0;
    int bits = 0;
    unsigned long count = 0;
    unsigned long remaining_bytes = 0;
    unsigned char* data = nullptr;
    XGetWindowProperty(display, window, XInternAtom(display, name, False), 0, 1024, False, AnyPropertyType, &type,
                       &bits, &count, &remaining_bytes, &data);
    if (data == nullptr) return {};
    std::string bytes(reinterpret_cast<char*>(data), count * (bits == 32 ? sizeof(long) : bits / 8));
    XFree(data);
    return bytes;
}

unsigned long get_integer_property(Display* display, Window window, const char* name) {
    const std::string bytes = get_property(display, window, name);
    unsigned long number = 0;
    bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
    return number;
}

struct Desktop {
    Desktop() {
        if (!wait_until([&] { return server.get_log().ends_with('\n'); }))
            throw std::runtime_error("Xvfb did not start");
        name = ":" + std::to_string(std::stoi(server.get_log()));
        display = XOpenDisplay(name.c_str());
        // Ignore X errors: a window may be destroyed between being listed and being queried.
        XSetErrorHandler([](Display*, XErrorEvent*) { return 0; });
        root = DefaultRootWindow(display);
        const std::string settings = home.write("rc.xml", R"(<openbox_config xmlns="http://openbox.org/3.4/rc">
            <theme><animateIconify>no</animateIconify></theme></openbox_config>)");
        window_manager.emplace(
            std::vector<std::string>{"openbox", "--sm-disable", "--config-file", settings, "--startup", "touch ready"},
            RunOptions{home.path(), {"DISPLAY=" + name, "HOME=" + home.path().string()}});
        if (!wait_until([&] { return fs::exists(home / "ready"); })) throw std::runtime_error("openbox did not start");
    }
    Desktop(const Desktop&) = delete;
    Desktop& operator=(const Desktop&) = delete;
    ~Desktop() { XCloseDisplay(display); }

    TempDirectory home;
    BackgroundProcess server{
        {"sh", "-c", "exec Xvfb -displayfd 3 -nolisten tcp -screen 0 1280x1024x24 3>&2 2>/dev/null"}, {}};
    std::optional<BackgroundProcess> window_manager;
    std::string name;
    Display* display = nullptr;
    Window root = 0;
};

Desktop& get_desktop() {
    static Desktop instance;
    return instance;
}

std::vector<std::string> concatenate(std::vector<std::string> first, const std::vector<std::string>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// Whether any thread is in state R. Under load, a runnable thread may go unscheduled for a long time.
bool has_runnable_thread(int pid) {
    for (const fs::directory_entry& task : fs::directory_iterator(std::format("/proc/{}/task", pid))) {
        std::string line;
        std::getline(std::ifstream(task.path() / "stat"), line);
        if (line.contains(") R ")) return true;
    }
    return false;
}

}  // namespace

BackgroundProcess::BackgroundProcess(std::vector<std::string> command, RunOptions options) {
    // setpriv kills the process even if the test crashes.
    command = concatenate(
        {"setpriv", "--pdeathsig", "KILL", "sh", "-c", R"(exec "$@" 2>"$0")", log_directory_.write("log", "")},
        command);
    options.on_spawn = [this](int pid) { pid_ = pid; };
    result_ = std::async(std::launch::async, run_program, command, options);
    wait_until([&] { return pid_ != 0 || has_exited(); });
}

BackgroundProcess::~BackgroundProcess() {
    if (!has_exited()) kill(pid_, SIGTERM);
    result_.wait();
}

std::string BackgroundProcess::get_log() const {
    return read_file(log_directory_ / "log");
}

bool BackgroundProcess::has_exited() const {
    return result_.wait_for(0s) == std::future_status::ready;
}

void set_dots_per_inch(int dpi) {
    const std::string settings = std::format("Xft.dpi: {}\n", dpi);
    XChangeProperty(get_desktop().display, get_desktop().root, XA_RESOURCE_MANAGER, XA_STRING, 8, PropModeReplace,
                    reinterpret_cast<const unsigned char*>(settings.data()), static_cast<int>(settings.size()));
    XSync(get_desktop().display, False);
}

ViewerWindow::ViewerWindow(const std::vector<std::string>& arguments, const fs::path& directory,
                           std::vector<std::string> environment)
    : BackgroundProcess(concatenate({get_relief_executable()}, arguments),
                        {directory, concatenate(std::move(environment), {"DISPLAY=" + get_desktop().name})}) {
    Display* display = get_desktop().display;
    const auto is_active = [&] {
        window_ = get_integer_property(display, get_desktop().root, "_NET_ACTIVE_WINDOW");
        return window_ != 0 && static_cast<int>(get_integer_property(display, window_, "_NET_WM_PID")) == get_pid();
    };
    if (!wait_until([&] { return is_active() || has_exited(); }) || has_exited())
        throw std::runtime_error("the viewer did not open a window: " + get_log());
}

void ViewerWindow::run_xdotool(const std::string& commands) const {
    std::vector<std::string> arguments{"xdotool"};
    std::istringstream stream(commands);
    for (std::string argument; stream >> argument;)
        arguments.push_back(argument == "WINDOW" ? std::to_string(window_) : argument);
    const ProcessResult result = run_program(arguments, {.environment = {"DISPLAY=" + get_desktop().name}});
    if (result.exit_code != 0) throw std::runtime_error("xdotool " + commands + ": " + result.err + get_log());
}

void ViewerWindow::click(glm::ivec2 position) const {
    run_xdotool(std::format("mousemove --window WINDOW {} {} click --delay 0 1", position.x, position.y));
}

void ViewerWindow::drag(glm::ivec2 from, glm::ivec2 to, int button) const {
    run_xdotool(
        std::format("mousemove --window WINDOW {1} {2} mousedown {0} mousemove --window WINDOW {3} {4} mouseup {0}",
                    button, from.x, from.y, to.x, to.y));
}

void ViewerWindow::drop(const fs::path& file) const {
    Display* display = get_desktop().display;
    const auto intern_atom = [&](const char* name) { return XInternAtom(display, name, False); };
    const Window source = XCreateSimpleWindow(display, get_desktop().root, 0, 0, 1, 1, 0, 0, 0);
    XSetSelectionOwner(display, intern_atom("XdndSelection"), source, CurrentTime);
    const auto send = [&](const char* message, long flags, long detail) {
        XEvent event{.xclient = {ClientMessage,
                                 0,
                                 False,
                                 display,
                                 window_,
                                 intern_atom(message),
                                 32,
                                 {.l = {static_cast<long>(source), flags, detail}}}};
        XSendEvent(display, window_, False, NoEventMask, &event);
    };
    constexpr long version = 5;
    send("XdndEnter", version << 24, static_cast<long>(intern_atom("text/uri-list")));
    send("XdndDrop", 0, CurrentTime);

    XEvent request_event{};
    if (!wait_until([&] { return XCheckTypedEvent(display, SelectionRequest, &request_event) != 0; }))
        throw std::runtime_error("timed out waiting for the XDND SelectionRequest");
    std::string uri = "file://";
    for (const char character : file.string())
        uri += character == '/' ? "/" : std::format("%{:02X}", static_cast<unsigned char>(character));
    uri += "\r\n";
    const XSelectionRequestEvent& request = request_event.xselectionrequest;
    XChangeProperty(display, request.requestor, request.property, request.target, 8, PropModeReplace,
                    reinterpret_cast<const unsigned char*>(uri.data()), static_cast<int>(uri.size()));
    XEvent reply{.xselection = {SelectionNotify, 0, False, display, request.requestor, request.selection,
                                request.target, request.property, request.time}};
    XSendEvent(display, request.requestor, False, NoEventMask, &reply);
    XSync(display, False);
}

std::string ViewerWindow::get_title() const {
    return get_property(get_desktop().display, window_, "_NET_WM_NAME");
}

Image ViewerWindow::capture_screenshot() const {
    XWindowAttributes window{};
    XGetWindowAttributes(get_desktop().display, window_, &window);
    Image image(window.width, window.height, 3);
    XImage* pixels = XGetImage(get_desktop().display, window_, 0, 0, window.width, window.height, AllPlanes, ZPixmap);
    if (pixels == nullptr) return image;
    for (std::size_t i = 0; i < image.bytes.size(); i += 3)
        std::reverse_copy(pixels->data + i / 3 * 4, pixels->data + i / 3 * 4 + 3, &image.bytes[i]);
    XDestroyImage(pixels);
    return image;
}

glm::ivec3 ViewerWindow::get_pixel_color(glm::ivec2 position) const {
    XImage* pixels = XGetImage(get_desktop().display, window_, position.x, position.y, 1, 1, AllPlanes, ZPixmap);
    if (pixels == nullptr) return glm::ivec3(-1);
    const unsigned long color = XGetPixel(pixels, 0, 0);
    XDestroyImage(pixels);
    return {color >> 16 & 255, color >> 8 & 255, color & 255};
}

bool ViewerWindow::wait_for_log(const std::string& expected) const {
    return wait_until([&] { return has_exited() || get_log().contains(expected); }) && get_log().contains(expected);
}

long ViewerWindow::get_context_switch_count() const {
    long sum = 0;
    for (const fs::directory_entry& task : fs::directory_iterator(std::format("/proc/{}/task", get_pid()))) {
        sum +=
            read_proc_status(task, "voluntary_ctxt_switches:") + read_proc_status(task, "nonvoluntary_ctxt_switches:");
    }
    return sum;
}

bool ViewerWindow::wait_until_idle() const {
    return wait_until([&] {
        const long before = get_context_switch_count();
        std::this_thread::sleep_for(300ms);
        return !has_runnable_thread(get_pid()) && get_context_switch_count() == before;
    });
}

long ViewerWindow::get_resident_bytes() const {
    return 1024 * read_proc_status(std::format("/proc/{}", get_pid()), "VmRSS:");
}

}  // namespace relief::test
