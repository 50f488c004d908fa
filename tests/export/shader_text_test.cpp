// The exported tracer depends only on the tokens of its sources, not on their formatting.
#include "pipeline/export/shader_text.hpp"

#include <array>
#include <map>
#include <regex>
#include <set>

#include "pipeline/export/shader_passes.hpp"
#include "pipeline/shader_sources/shader_sources.hpp"
#include "pipeline/shader_sources/shader_tokens.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

using namespace exporting;
using Tokens = std::vector<std::string>;

/// A tokenizer that is independent of ShaderTokens, for sources with no line continuations. It drops comments, and
/// returns each directive as one element with normalized spaces.
Tokens split_into_tokens(const std::string& source) {
    static const std::regex pattern(
        R"(//[^\n]*|/\*.*?\*/|#[ \t]*([^\r\n]*?)[ \t]*(//.*)?(?=\r?\n)|[\w.]+|[-+*/<>=!&|]+|\S)");
    Tokens tokens;
    for (std::sregex_iterator match(source.begin(), source.end(), pattern), end; match != end; ++match) {
        const std::string text = match->str();
        if (!text.starts_with("//") && !text.starts_with("/*"))
            tokens.push_back(text.starts_with('#') ? "#" + match->str(1) : text);
    }
    return tokens;
}

struct Style {
    std::string separator;  ///< between tokens
    std::string directive_prefix;
    std::string line_end;
};

std::string reformat(std::string_view source, const Style& style) {
    std::string text;
    for (const std::string& token : split_into_tokens(std::string(source))) {
        text += token.starts_with('#') ? style.line_end + style.directive_prefix + token.substr(1) + style.line_end
                                       : style.separator + token;
    }
    return text;
}

std::string expand(const EmbeddedFiles& files) {
    return expand_includes(files, std::array<std::string_view, 1>{"a.h"});
}

TEST(TracerSource, HasSameTokensAfterSourcesAreReformatted) {
    const std::vector<Style> styles{{" ", "#", "\n"},
                                    {"\n", "#", "\n"},
                                    {"\r\n\t  ", "  #  ", "\r\n"},
                                    {" /* struct A { relief_trace( */ ", "#", " // }; #endif\n"}};
    for (const Style& style : styles) {
        std::map<std::string_view, std::string> texts;
        EmbeddedFiles reformatted;
        for (const auto& [name, text] : get_tracer_files()) {
            if (name.starts_with("common/") || name.starts_with("relief/"))
                reformatted[name] = texts[name] = reformat(text, style);
        }
        ASSERT_NE(reformatted.at("relief/surface.h"), built_in_shaders().at("relief/surface.h"));
        for (const Engine engine :
             {Engine::three, Engine::godot, Engine::ogre, Engine::unity, Engine::unreal, Engine::glsl, Engine::hlsl}) {
            const Tokens expected = split_into_tokens(generate_tracer_source(engine));
            ASSERT_GT(expected.size(), 5000);
            EXPECT_TRUE(split_into_tokens(generate_tracer_source(engine, reformatted)) == expected)
                << to_string(engine) << " with separator '" << style.separator << "'";
        }
    }
}

TEST(ExpandIncludes, ExpandsEachFileOnceAndRemovesOnlyGuards) {
    EXPECT_EQ(expand({{"a.h", "#include \"b.h\"\n// #include \"d.h\"\n#include \"c.h\"\nint a;"},
                      {"b.h", "// b\n#ifndef B\n#define B\n#if X\nint b;\n#endif\n#endif  // B\n\n// end\n"},
                      {"c.h", "#ifndef C\n#define C\n#endif\n#include \"b.h\"\n#include \"a.h\"\n"}}),
              "// b\n#if X\nint b;\n#endif\n\n// end\n// #include \"d.h\"\n#ifndef C\n#define C\n#endif\nint a;\n");
    for (const std::string_view unguarded : {"#ifndef A\n#define A 1\n#endif\n", "#ifndef A\n#define B\n#endif\n",
                                             "#ifndef A\n#define A\n#endif\nint a;\n"}) {
        EXPECT_EQ(expand({{"a.h", unguarded}}), unguarded);
    }
}

TEST(AddContextArguments, DistinguishesDeclarationsFromCalls) {
    EXPECT_EQ(add_context_arguments("float f(); // f(x)\n float g(float x) {\nreturn f() + h(g (x)) + gg(f); }"),
              "float f(RELIEF_PARAMETERS); // f(x)\n float g(RELIEF_PARAMETERS, float x) {\n"
              "return f(RELIEF_ARGUMENTS) + h(g (RELIEF_ARGUMENTS, x)) + gg(f); }");
}

TEST(SeparateStructs, MovesOnlyStructsAtFileScope) {
    const auto [structs, remainder] = separate_structs("int a; struct A { int b; } ; void f() { struct B {}; }");
    EXPECT_EQ(structs, "struct A { int b; } ;\n");
    EXPECT_EQ(remainder, "int a;  void f() { struct B {}; }");
}

TEST(ShaderPasses, RejectConstructsThatTheyCannotTransform) {
    for (const auto& [source, message] : {std::pair("#include \"b.h\"", "b.h: cannot include"),
                                          {"#include <a.h>", "a.h: expected a quoted file name"},
                                          {"#if X\n#include \"a.h\"\n#endif", "#include \"a.h\" inside #if"},
                                          {"void f() {}\n#define G f()", "'f', because a macro refers to it"},
                                          {"#if X\nvoid f() {\n#else\nint f() {\n#endif\n}", "missing '}'"},
                                          {"void f() { (] }", "unmatched ']'"},
                                          {"struct A {} a;", "expected 'struct A { ... };'"},
                                          {"#if X\nstruct A {};\n#endif", "struct 'A' out of its #if"}}) {
        EXPECT_THAT(get_error_message([&] { separate_structs(add_context_arguments(expand({{"a.h", source}}))); }),
                    HasSubstr(message));
    }
}

/// A second definition compiles as long as both have the same value, so the compiler does not report it.
TEST(ShaderLibrary, DefinesEachMacroInOneFile) {
    std::map<std::string_view, std::set<std::string_view>> files_by_macro;
    for (const auto& [name, text] : built_in_shaders()) {
        if (!name.starts_with("relief/")) continue;
        const ShaderTokens tokens(text);
        for (const std::string_view directive : tokens.get_directives()) {
            const ShaderTokens words(directive.substr(1));
            if (words[0] == "define" && words[1].starts_with("RELIEF_")) files_by_macro[words[1]].insert(name);
        }
    }
    EXPECT_THAT(files_by_macro["RELIEF_NORMAL"], testing::ElementsAre("relief/semantics.h"));
    for (const auto& [macro, files] : files_by_macro) EXPECT_THAT(files, testing::SizeIs(1)) << macro;
}

}  // namespace
}  // namespace relief::test
