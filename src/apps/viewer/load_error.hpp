// An error as the viewer displays it, with an excerpt of the file that caused it.
#pragma once

#include <exception>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace relief::viewer {

struct ErrorLocation {
    std::filesystem::path file;
    int line = 0;
    std::string message;  ///< without the "FILE:LINE: " prefix
    /// (line number, text) of `line` and the lines around it.
    std::vector<std::pair<int, std::string>> excerpt;
};

struct LoadError {
    std::string message;                    ///< the exception's what()
    std::optional<ErrorLocation> location;  ///< set if the exception is an Error at a line of an existing file
};

/// Reads the excerpt from the error's file.
LoadError make_load_error(const std::exception& exception);

}  // namespace relief::viewer
