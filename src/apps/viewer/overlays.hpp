// Overlays and dialogs drawn on top of the viewport.
#pragma once

#include "apps/viewer/document.hpp"
#include "apps/viewer/widgets.hpp"

namespace relief::viewer {

enum class WelcomeChoice { none, browse, sample, back };

/// Shown while no document is loaded. `previous` is the input that was open before one that failed, or empty.
WelcomeChoice show_welcome(const Rect& rect, const std::filesystem::path& previous);
void show_loading(const Rect& rect, const std::filesystem::path& input, const LoadStatus& status);
void show_error(const Rect& rect, const LoadError& error, bool has_image);
/// Returns false when a click dismisses it.
bool show_help(const Rect& rect);

enum class UnsavedChoice { none, save, discard, cancel };

UnsavedChoice show_unsaved_dialog(const Rect& rect, const std::filesystem::path& input);

/// A dialog that selects a file or directory.
class FileBrowser {
public:
    void open(const std::filesystem::path& directory);
    void close() { is_open_ = false; }
    [[nodiscard]] bool is_open() const { return is_open_; }
    /// Returns the selected path in the frame in which the user confirms it.
    std::optional<std::filesystem::path> show(const Rect& rect);

private:
    bool is_open_ = false;
    bool needs_focus_ = false;
    std::filesystem::path directory_;
    std::string path_text_;
    std::vector<std::string> entries_;  ///< directory names end in '/'
};

}  // namespace relief::viewer
