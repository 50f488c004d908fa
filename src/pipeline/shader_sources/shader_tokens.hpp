// An editable token stream over shader source. Edits preserve line numbers, so errors refer to the original source.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace relief {

class ShaderTokens {
public:
    /// Comments and preprocessor directives are treated as whitespace. `source` must outlive this object.
    explicit ShaderTokens(std::string_view source);

    [[nodiscard]] std::size_t size() const { return tokens_.size(); }
    /// The original text of the token; empty if `index` is out of range.
    [[nodiscard]] std::string_view operator[](std::size_t index) const;
    [[nodiscard]] bool is_identifier(std::size_t index) const;

    /// Each preprocessor directive, from its "#" up to the newline that ends it. These and the tokens are views of
    /// `source`, so their addresses give their order.
    [[nodiscard]] const std::vector<std::string_view>& get_directives() const { return directives_; }

    /// The index after `index`, or after the matching closing bracket if that token is an opening bracket.
    [[nodiscard]] std::size_t skip_group(std::size_t index) const;
    /// The first token at or after `index`, skipping bracketed groups, that is one of `characters`; else size().
    [[nodiscard]] std::size_t find(std::size_t index, std::string_view characters) const;

    void replace(std::size_t index, std::string text) { tokens_[index].edited = std::move(text); }
    void append(std::size_t index, std::string_view text) { tokens_[index].edited += text; }
    void erase(std::size_t begin, std::size_t end);

    /// Concatenates the edited tokens in [begin, end) on one line.
    [[nodiscard]] std::string join_tokens(std::size_t begin, std::size_t end) const;
    /// The edited source.
    [[nodiscard]] std::string get_text() const;

private:
    struct Token {
        std::string_view leading_whitespace;
        std::string_view original;
        std::string edited;
    };

    std::vector<Token> tokens_;
    std::vector<std::string_view> directives_;
    std::string_view trailing_whitespace_;
};

}  // namespace relief
