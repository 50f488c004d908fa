#include "geometry/import/text_reader.hpp"

#include <algorithm>
#include <format>

#include "base/text.hpp"
#include "relief/error.hpp"

namespace relief::mesh_import {
namespace {

const char* find_line_end(const char* cursor, const char* end) {
    while (cursor != end && *cursor != '\n' && *cursor != '\r') ++cursor;
    return cursor;
}

/// Precondition: `cursor` is at the end of a line.
const char* find_next_line_start(const char* cursor, const char* end) {
    if (cursor == end) return end;
    return cursor + (std::string_view(cursor, end).starts_with("\r\n") ? 2 : 1);
}

}  // namespace

std::optional<float> parse_float(std::string_view token) {
    if (token.starts_with('+')) token.remove_prefix(1);
    double value = 0;  // parsed as double, so that a float underflow becomes 0 instead of an error
    const auto [end, error_code] = std::from_chars(token.data(), token.data() + token.size(), value);
    if (error_code != std::errc()) return std::nullopt;
    if (end == token.data() + token.size()) return static_cast<float>(value);
    if (*end != ',' || std::ranges::count(token, ',') > 1) return std::nullopt;
    std::string with_decimal_point(token);
    with_decimal_point[end - token.data()] = '.';
    return parse_float(with_decimal_point);
}

std::string make_printable(std::string_view token) {
    constexpr std::size_t max_length = 40;
    std::string sanitized(token.substr(0, max_length));
    std::ranges::replace_if(sanitized, [](char c) { return c < ' ' || c > '~'; }, '?');
    return token.size() > max_length ? sanitized + "..." : sanitized;
}

void check_not_utf16(std::string_view text, const std::filesystem::path& file) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) throw Error(file, "is UTF-16; save it as UTF-8");
}

TextReader::TextReader(std::string_view text, std::filesystem::path file)
    : cursor_(text.data()), end_(text.data() + text.size()), file_(std::move(file)) {
    cursor_ += get_bom_size(text);
    check_not_utf16(text, file_);
}

bool TextReader::next_line() {
    if (line_++ > 0) cursor_ = find_next_line_start(find_line_end(cursor_, end_), end_);
    return cursor_ != end_;
}

bool TextReader::skip_continuation() {
    if (cursor_ + 1 == end_ || (cursor_[1] != '\n' && cursor_[1] != '\r')) return false;
    cursor_ = find_next_line_start(cursor_ + 1, end_) - 1;
    ++line_;
    return true;
}

std::string_view TextReader::read_rest_of_line() {
    skip_whitespace();
    std::string_view rest(cursor_, find_line_end(cursor_, end_));
    cursor_ += rest.size();
    rest = rest.substr(0, rest.find_last_not_of(" \t") + 1);
    const bool is_quoted = rest.size() > 1 && rest.front() == '"' && rest.back() == '"';
    return is_quoted ? rest.substr(1, rest.size() - 2) : rest;
}

std::optional<float> TextReader::read_optional_float() {
    const std::string_view text = read_token();
    if (text.empty()) return std::nullopt;
    const std::optional<float> value = parse_float(text);
    if (!value) fail(std::format("'{}' is not a number", make_printable(text)));
    return value;
}

float TextReader::read_float() {
    const std::optional<float> value = read_optional_float();
    if (!value) fail("expected a number");
    return *value;
}

std::string_view TextReader::get_text_after_line() const {
    return {find_next_line_start(find_line_end(cursor_, end_), end_), end_};
}

void TextReader::fail(const std::string& message) const {
    throw Error(file_, line_, message);
}

}  // namespace relief::mesh_import
