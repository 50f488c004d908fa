#include "pipeline/export/quoting.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "base/hash.hpp"

namespace relief::exporting {
namespace {

bool is_word_character(char c) {
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

std::string escape_characters(std::string_view text, std::string_view special, std::string (*escape)(char)) {
    std::string result;
    for (const char c : text) result += special.contains(c) ? escape(c) : std::string(1, c);
    return result;
}

}  // namespace

std::string sanitize_text(std::string_view text) {
    using nlohmann::json;
    std::string valid = json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
    std::ranges::replace_if(valid, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    return valid;
}

std::string quote_for_ogre(std::string_view text) {
    return '"' + escape_characters(text, "\"\\", [](char c) { return std::string(c == '"' ? "\\\"" : "/"); }) + '"';
}

std::string escape_markdown(std::string_view text) {
    return escape_characters(text, "\\`*_[]<>&#!~|$", [](char c) { return std::string{'\\', c}; });
}

std::string make_identifier(std::string_view text) {
    constexpr std::size_t max_length = 48;
    std::string result;
    for (const char c : text) {
        if (is_word_character(c) || !(result.empty() || result.ends_with('_')))
            result += is_word_character(c) ? c : '_';
    }
    if (result == text && !result.empty() && result.size() <= max_length) return result;
    result.resize(std::min(result.size(), max_length));
    return result + (result.empty() || result.ends_with('_') ? "" : "_") + hash_bytes(text).substr(0, 6);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    while (!text.empty()) {
        parts.push_back(text.substr(0, text.find(separator)));
        text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
    }
    return parts;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t position = text.find(from); position != std::string::npos;
         position = text.find(from, position + to.size())) {
        text.replace(position, from.size(), to);
    }
    return text;
}

}  // namespace relief::exporting
