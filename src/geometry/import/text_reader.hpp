// A tokenizer for OBJ, MTL and PLY files. Independent of the locale; accepts LF, CRLF and CR line endings.
#pragma once

#include <charconv>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace relief::mesh_import {

/// Returns nullopt unless the whole token is a number. Accepts a decimal comma, which locale-dependent exporters write.
std::optional<float> parse_float(std::string_view token);

void check_not_utf16(std::string_view text, const std::filesystem::path& file);

class TextReader {
public:
    /// Skips a UTF-8 byte order mark. Throws an Error if `text` is UTF-16.
    TextReader(std::string_view text, std::filesystem::path file);

    /// Advances to the next line; returns false at the end of the text. A trailing backslash continues a line.
    bool next_line();

    /// Returns the line's next token; empty at the end of the line, or at a token that starts with '#'.
    std::string_view read_token() {
        skip_whitespace();
        const char* const begin = cursor_;
        if (cursor_ != end_ && *cursor_ == '#') return {};
        while (cursor_ != end_ && static_cast<unsigned char>(*cursor_) > ' ') ++cursor_;
        return {begin, cursor_};
    }

    std::string_view peek_token() {
        const std::string_view next = read_token();
        cursor_ -= next.size();
        return next;
    }

    /// Returns the rest of the line, without surrounding whitespace and quotes.
    std::string_view read_rest_of_line();

    /// Parses the next token. Throws an Error if it is missing or is not a number.
    float read_float();
    /// Like read_float(), but returns nullopt at the end of the line.
    std::optional<float> read_optional_float();

    /// Returns the text after the current line.
    [[nodiscard]] std::string_view get_text_after_line() const;

    /// Throws an Error with the file name and line number.
    [[noreturn]] void fail(const std::string& message) const;

private:
    void skip_whitespace() {
        for (; cursor_ != end_; ++cursor_) {
            if (*cursor_ == '\\' && skip_continuation()) continue;
            if (*cursor_ != ' ' && *cursor_ != '\t') return;
        }
    }
    bool skip_continuation();

    const char* cursor_;
    const char* end_;
    int line_ = 0;
    std::filesystem::path file_;
};

/// Truncates a possibly binary token and replaces its non-printable characters, for use in an error message.
std::string make_printable(std::string_view token);

}  // namespace relief::mesh_import
