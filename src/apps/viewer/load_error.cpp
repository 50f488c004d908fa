#include "apps/viewer/load_error.hpp"

#include <fstream>

#include "relief/error.hpp"

namespace relief::viewer {

LoadError make_load_error(const std::exception& exception) {
    constexpr int context_line_count = 2;
    constexpr std::size_t max_line_length = 160;
    const auto* const error = dynamic_cast<const Error*>(&exception);
    std::error_code error_code;
    // A built-in shader has a file name and line numbers, but no file on disk.
    if (error == nullptr || error->get_line() == 0 || !std::filesystem::is_regular_file(error->get_file(), error_code))
        return {exception.what()};

    ErrorLocation location{error->get_file(), error->get_line(), error->get_message()};
    std::ifstream file(location.file);
    std::string text;
    for (int line = 1; line - context_line_count <= location.line && std::getline(file, text); ++line) {
        if (line >= location.line - context_line_count)
            location.excerpt.emplace_back(line, text.substr(0, max_line_length));
    }
    return {exception.what(), std::move(location)};
}

}  // namespace relief::viewer
