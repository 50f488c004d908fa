#include "apps/viewer/renderdoc.hpp"

#include <renderdoc_app.h>

#include "base/platform/platform.hpp"

namespace relief::viewer {
namespace {

const RENDERDOC_API_1_1_2& as_api(void* api) {
    return *static_cast<const RENDERDOC_API_1_1_2*>(api);
}

}  // namespace

RenderDoc::RenderDoc() {
    const auto get_api = reinterpret_cast<pRENDERDOC_GetAPI>(find_loaded_symbol("librenderdoc.so", "RENDERDOC_GetAPI"));
    if (get_api == nullptr || get_api(eRENDERDOC_API_Version_1_1_2, &api_) != 1) return;
    as_api(api_).SetCaptureKeys(nullptr, 0);
    as_api(api_).MaskOverlayBits(eRENDERDOC_Overlay_None, eRENDERDOC_Overlay_None);
}

void RenderDoc::start_capture() const {
    as_api(api_).StartFrameCapture(nullptr, nullptr);
}

std::string RenderDoc::end_capture() const {
    const RENDERDOC_API_1_1_2& api = as_api(api_);
    std::uint32_t length = 0;
    if (api.EndFrameCapture(nullptr, nullptr) != 1 ||
        api.GetCapture(api.GetNumCaptures() - 1, nullptr, &length, nullptr) != 1)
        return {};
    std::string file(length, '\0');
    api.GetCapture(api.GetNumCaptures() - 1, file.data(), nullptr, nullptr);
    file.pop_back();  // `length` includes the null terminator
    return file;
}

}  // namespace relief::viewer
