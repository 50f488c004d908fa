#pragma once

#include <string>
#include <string_view>

namespace relief {

/// The offset of the first character of UTF-8 `text`: 3 if it starts with a byte order mark, else 0.
constexpr std::size_t get_bom_size(std::string_view text) {
    return text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

/// Concatenates a range of strings. Emscripten 4's libc++ has no std::views::join_with.
template <typename Range>
std::string join(Range&& strings, std::string_view separator) {
    std::string result;
    std::string_view prefix;
    for (const auto& string : strings) {
        result.append(prefix).append(string);
        prefix = separator;
    }
    return result;
}

}  // namespace relief
