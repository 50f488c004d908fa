#include "pipeline/shader_sources/shader_tokens.hpp"

#include <algorithm>

namespace relief {
namespace {

bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

bool is_identifier_character(char character) {
    return is_digit(character) || character == '_' || (character >= 'a' && character <= 'z') ||
           (character >= 'A' && character <= 'Z');
}

std::size_t skip_past(std::string_view source, std::string_view terminator, std::size_t start) {
    const std::size_t found = source.find(terminator, start);
    return found == std::string_view::npos ? source.size() : found + terminator.size();
}

/// Returns `position` unless a comment or a line continuation starts there.
std::size_t skip_comment(std::string_view source, std::size_t position) {
    const std::string_view rest = source.substr(position);
    if (rest.starts_with("//")) return std::min(source.find('\n', position), source.size());
    if (rest.starts_with("/*")) return skip_past(source, "*/", position + 2);
    return rest.starts_with("\\\n") || rest.starts_with("\\\r\n") ? skip_past(source, "\n", position) : position;
}

/// Also skips comments and directives, and appends the latter to `directives`.
std::size_t skip_whitespace(std::string_view source, std::size_t position, std::vector<std::string_view>& directives) {
    while (position < source.size()) {
        const std::size_t start = position;
        if (source[start] == '#') {
            while (position < source.size() && source[position] != '\n')
                position = std::max(skip_comment(source, position), position + 1);
            directives.push_back(source.substr(start, position - start));
        } else {
            position = static_cast<unsigned char>(source[start]) <= ' ' ? start + 1 : skip_comment(source, start);
            if (position == start) break;
        }
    }
    return position;
}

std::size_t skip_token(std::string_view source, std::size_t position) {
    if (source[position] == '"') return skip_past(source, "\"", position + 1);
    if (!is_identifier_character(source[position])) return position + 1;
    while (position < source.size() && is_identifier_character(source[position])) ++position;
    return position;
}

bool is_one_of(std::string_view token, std::string_view characters) {
    return token.size() == 1 && characters.contains(token[0]);
}

}  // namespace

ShaderTokens::ShaderTokens(std::string_view source) {
    std::size_t position = 0;
    for (std::size_t start = skip_whitespace(source, position, directives_); start < source.size();
         start = skip_whitespace(source, position, directives_)) {
        const std::string_view token = source.substr(start, skip_token(source, start) - start);
        tokens_.push_back({source.substr(position, start - position), token, std::string(token)});
        position = start + token.size();
    }
    trailing_whitespace_ = source.substr(position);
}

std::string_view ShaderTokens::operator[](std::size_t index) const {
    return index < size() ? tokens_[index].original : "";
}

bool ShaderTokens::is_identifier(std::size_t index) const {
    return index < size() && is_identifier_character((*this)[index][0]) && !is_digit((*this)[index][0]);
}

std::size_t ShaderTokens::skip_group(std::size_t index) const {
    int depth = 0;
    do {
        depth += int{is_one_of((*this)[index], "([{")} - int{is_one_of((*this)[index], ")]}")};
    } while (++index < size() && depth > 0);
    return index;
}

std::size_t ShaderTokens::find(std::size_t index, std::string_view characters) const {
    while (index < size() && !is_one_of((*this)[index], characters)) index = skip_group(index);
    return std::min(index, size());
}

void ShaderTokens::erase(std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < std::min(end, size()); ++i) tokens_[i].edited.clear();
}

std::string ShaderTokens::join_tokens(std::size_t begin, std::size_t end) const {
    std::string line;
    for (std::size_t i = begin; i < end; ++i)
        line += (tokens_[i].leading_whitespace.empty() ? "" : " ") + tokens_[i].edited;
    return line;
}

std::string ShaderTokens::get_text() const {
    std::string source;
    for (const Token& token : tokens_) source.append(token.leading_whitespace).append(token.edited);
    return source.append(trailing_whitespace_);
}

}  // namespace relief
