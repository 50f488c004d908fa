#include "shader/uniform_defaults.hpp"

#include <format>

namespace relief {

std::string extract_defaults(ShaderTokens& tokens, std::size_t begin, std::size_t end, std::string_view qualifier) {
    std::string constants;
    std::size_t type_index = 0;
    for (std::size_t index = begin; index < end; index = tokens.find(index, ",;") + 1) {
        const std::size_t name_index = tokens.find(index, "[:<=,;") - 1;
        if (index == begin) type_index = name_index - 1;
        const std::size_t array_sizes_end = tokens.find(name_index + 1, ":<=,;");
        index = array_sizes_end;
        // Skip an annotation such as <string label = "Tint";>, which contains assignments.
        if (const std::size_t open_index = tokens.find(index, "<=,;"); tokens[open_index] == "<")
            index = tokens.find(open_index, ">") + 1;
        const std::size_t equals_index = tokens.find(index, "=,;");
        if (tokens[equals_index] != "=") continue;
        const std::size_t value_end = tokens.find(equals_index, ",;");
        constants += std::format(" {} {} {}{}{} {};", qualifier, tokens[type_index], default_prefix, tokens[name_index],
                                 tokens.join_tokens(name_index + 1, array_sizes_end),
                                 tokens.join_tokens(equals_index, value_end));
        tokens.erase(equals_index, value_end);
    }
    return constants;
}

}  // namespace relief
