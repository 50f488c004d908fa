#pragma once

#include <map>
#include <string_view>

namespace relief {

/// Contents of the files embedded by cmake/Embed.cmake, keyed by path relative to the embedded directory.
using EmbeddedFiles = std::map<std::string_view, std::string_view>;

}  // namespace relief
