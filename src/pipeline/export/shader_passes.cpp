#include "pipeline/export/shader_passes.hpp"

#include <algorithm>
#include <cstddef>
#include <format>
#include <set>
#include <vector>

#include "pipeline/shader_sources/shader_tokens.hpp"
#include "relief/error.hpp"

namespace relief::exporting {
namespace {

std::size_t get_offset(std::string_view source, std::string_view substring) {
    return static_cast<std::size_t>(substring.data() - source.data());
}

/// The offset after `substring` and the newline that directly follows it, if there is one.
std::size_t get_end_offset(std::string_view source, std::string_view substring) {
    const std::size_t end = get_offset(source, substring) + substring.size();
    return source.substr(end).starts_with('\n') ? end + 1 : end;
}

/// Token 0 is the directive's keyword.
ShaderTokens tokenize_directive(std::string_view directive) {
    return ShaderTokens(directive.substr(1));
}

/// 1 if `directive` opens a conditional block, -1 if it closes one, else 0.
int get_nesting_change(std::string_view directive) {
    const std::string_view keyword = tokenize_directive(directive)[0];
    return int{keyword == "if" || keyword == "ifdef" || keyword == "ifndef"} - int{keyword == "endif"};
}

/// Whether "#ifndef NAME", "#define NAME" and the matching #endif enclose every other directive and token.
bool has_include_guard(const ShaderTokens& tokens) {
    const std::vector<std::string_view>& directives = tokens.get_directives();
    if (directives.size() < 3) return false;
    const ShaderTokens condition = tokenize_directive(directives[0]);
    const ShaderTokens definition = tokenize_directive(directives[1]);
    if (condition[0] != "ifndef" || definition[0] != "define" || definition[1] != condition[1] ||
        definition.size() != 2)
        return false;
    if (tokens.size() > 0 &&
        (tokens[0].data() < directives[1].data() || tokens[tokens.size() - 1].data() > directives.back().data()))
        return false;
    int depth = 1;
    std::size_t index = 2;
    while (index < directives.size() && depth > 0) depth += get_nesting_change(directives[index++]);
    return depth == 0 && index == directives.size();
}

class IncludeExpander {
public:
    explicit IncludeExpander(const EmbeddedFiles& files) : files_(files) {}

    void append_file(std::string_view name) {
        const auto file = files_.find(name);
        if (file == files_.end()) throw Error(name, "cannot include: no such built-in shader");
        if (!included_.insert(file->first).second) return;
        const std::string_view source = file->second;
        const ShaderTokens tokens(source);
        const std::vector<std::string_view>& directives = tokens.get_directives();
        const bool is_guarded = has_include_guard(tokens);
        std::size_t copied_length = 0;
        int depth = 0;
        for (std::size_t i = 0; i < directives.size(); ++i) {
            const ShaderTokens directive = tokenize_directive(directives[i]);
            const bool is_guard = is_guarded && (i < 2 || i + 1 == directives.size());
            if (!is_guard && directive[0] != "include") {
                depth += get_nesting_change(directives[i]);
                continue;
            }
            append_text(source.substr(copied_length, get_offset(source, directives[i]) - copied_length));
            copied_length = get_end_offset(source, directives[i]);
            if (is_guard) continue;
            // The file is expanded only here, so a false condition would also hide it from later includes.
            if (depth != 0) throw Error(name, std::format("cannot expand #include {} inside #if", directive[1]));
            append_file(unquote(directive[1], name));
        }
        append_text(source.substr(copied_length));
        if (!text_.empty() && !text_.ends_with('\n')) text_ += '\n';
    }

    [[nodiscard]] const std::string& get_text() const { return text_; }

private:
    static std::string_view unquote(std::string_view token, std::string_view includer) {
        if (token.size() < 2 || !token.starts_with('"') || !token.ends_with('"'))
            throw Error(includer, "expected a quoted file name after #include");
        return token.substr(1, token.size() - 2);
    }

    /// Collapses the consecutive blank lines that removed directives leave.
    void append_text(std::string_view text) {
        for (const char character : text) {
            if (character != '\n' || !text_.ends_with("\n\n")) text_ += character;
        }
    }

    const EmbeddedFiles& files_;
    std::set<std::string_view> included_;
    std::string text_;
};

/// Fails if, for example, both branches of an #if open the same function body.
void check_brackets_balance(const ShaderTokens& tokens) {
    constexpr std::string_view opening_brackets = "([{";
    constexpr std::string_view closing_brackets = ")]}";
    std::string expected;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        const char character = tokens[i][0];
        if (const std::size_t type = opening_brackets.find(character); type != std::string_view::npos) {
            expected += closing_brackets[type];
        } else if (closing_brackets.contains(character)) {
            if (!expected.ends_with(character)) throw Error(std::format("unmatched '{}' in the tracer", character));
            expected.pop_back();
        }
    }
    if (!expected.empty()) throw Error(std::format("missing '{}' in the tracer", expected.back()));
}

/// The index of the name in each "TYPE NAME(...) {" and "TYPE NAME(...);" at file scope.
std::set<std::size_t> find_function_declarations(const ShaderTokens& tokens) {
    std::set<std::size_t> indices;
    for (std::size_t index = 0; index < tokens.size(); index = tokens.skip_group(index)) {
        if (!tokens.is_identifier(index) || !tokens.is_identifier(index + 1) || tokens[index + 2] != "(") continue;
        const std::string_view next = tokens[tokens.skip_group(index + 2)];
        if (next == "{" || next == ";") indices.insert(index + 1);
    }
    return indices;
}

/// Whether the token at `index` is between an #if, #ifdef or #ifndef and its #endif.
bool is_conditional(const ShaderTokens& tokens, std::size_t index) {
    int depth = 0;
    for (const std::string_view directive : tokens.get_directives()) {
        if (directive.data() < tokens[index].data()) depth += get_nesting_change(directive);
    }
    return depth != 0;
}

}  // namespace

std::string expand_includes(const EmbeddedFiles& files, std::span<const std::string_view> names) {
    IncludeExpander expander(files);
    for (const std::string_view name : names) expander.append_file(name);
    return expander.get_text();
}

std::string add_context_arguments(std::string_view source) {
    ShaderTokens tokens(source);
    check_brackets_balance(tokens);
    const std::set<std::size_t> declarations = find_function_declarations(tokens);
    std::set<std::string_view> functions;
    for (const std::size_t index : declarations) functions.insert(tokens[index]);

    for (const std::string_view directive : tokens.get_directives()) {
        const ShaderTokens macro = tokenize_directive(directive);
        for (std::size_t i = 0; i < macro.size(); ++i) {
            if (functions.contains(macro[i]))
                throw Error(std::format("cannot add arguments to '{}', because a macro refers to it", macro[i]));
        }
    }
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (!functions.contains(tokens[i]) || tokens[i + 1] != "(") continue;
        tokens.append(i + 1, declarations.contains(i) ? "RELIEF_PARAMETERS" : "RELIEF_ARGUMENTS");
        if (tokens[i + 2] != ")") tokens.append(i + 1, ", ");
    }
    return tokens.get_text();
}

SeparatedSource separate_structs(std::string_view source) {
    const ShaderTokens tokens(source);
    check_brackets_balance(tokens);
    SeparatedSource separated;
    std::size_t copied_length = 0;
    for (std::size_t index = 0; index < tokens.size(); index = tokens.skip_group(index)) {
        if (tokens[index] != "struct") continue;
        const std::size_t semicolon_index = tokens.skip_group(index + 2);
        if (!tokens.is_identifier(index + 1) || tokens[index + 2] != "{" || tokens[semicolon_index] != ";")
            throw Error(std::format("expected 'struct {} {{ ... }};' in the tracer", tokens[index + 1]));
        if (is_conditional(tokens, index) || is_conditional(tokens, semicolon_index))
            throw Error(std::format("cannot move struct '{}' out of its #if", tokens[index + 1]));
        const std::size_t begin = get_offset(source, tokens[index]);
        const std::size_t end = get_offset(source, tokens[semicolon_index]) + 1;
        separated.remainder += source.substr(copied_length, begin - copied_length);
        separated.structs.append(source.substr(begin, end - begin)).push_back('\n');
        copied_length = end;
        index = semicolon_index;
    }
    separated.remainder += source.substr(copied_length);
    return separated;
}

}  // namespace relief::exporting
