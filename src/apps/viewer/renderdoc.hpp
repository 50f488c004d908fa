// Frame captures through RenderDoc's in-application API, when the viewer is launched from RenderDoc.
#pragma once

#include <string>

namespace relief::viewer {

class RenderDoc {
public:
    /// Disables RenderDoc's capture key, which would capture the next presented frame: an idle viewer renders no scene
    /// in that frame.
    RenderDoc();

    [[nodiscard]] bool is_attached() const { return api_ != nullptr; }
    void start_capture() const;
    /// Returns the path of the capture file, or an empty string on failure.
    [[nodiscard]] std::string end_capture() const;

private:
    void* api_ = nullptr;
};

}  // namespace relief::viewer
