#include "shader/shader_front_end.hpp"

#include <algorithm>
#include <charconv>
#include <deque>
#include <format>
#include <set>

// Must match the setting that glslang was built with.
#define ENABLE_HLSL
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include "base/text.hpp"
#include "relief/error.hpp"
#include "shader/uniform_defaults.hpp"

namespace relief {
namespace {

/// Files are named to glslang by this prefix and an index, so that characters in a path cannot break log parsing.
constexpr std::string_view file_prefix = "file";
constexpr int glsl_version = 460;
constexpr std::size_t max_include_depth = 64;
constexpr int max_bracket_depth = 128;

struct GlslangProcess {
    GlslangProcess() { glslang::InitializeProcess(); }
    ~GlslangProcess() { glslang::FinalizeProcess(); }
};

/// Parses a number at the start of `text`, and consumes it and the following delimiter.
std::optional<std::size_t> consume_number(std::string_view& text) {
    std::size_t number = 0;
    const auto [end, error_code] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error_code != std::errc()) return std::nullopt;
    text.remove_prefix(std::min<std::size_t>(end - text.data() + 1, text.size()));
    return number;
}

/// Comments out the first line that starts with `directive`. Returns whether one was found.
bool remove_directive(std::string& text, std::string_view directive) {
    for (std::size_t position = text.find(directive); position != std::string::npos;
         position = text.find(directive, position + 1)) {
        const std::size_t before = position == 0 ? std::string::npos : text.find_last_not_of(" \t", position - 1);
        if (before != std::string::npos && text[before] != '\n') continue;
        text.replace(position, 2, "//");
        return true;
    }
    return false;
}

/// glslang's HLSL parser recurses once per bracket with no depth limit, so deep nesting overflows the stack.
bool exceeds_bracket_depth(const ShaderTokens& tokens) {
    int depth = 0;
    for (std::size_t i = 0; i < tokens.size() && depth <= max_bracket_depth; ++i) {
        const std::string_view token = tokens[i];
        depth += int{token == "(" || token == "[" || token == "{"} - int{token == ")" || token == "]" || token == "}"};
    }
    return depth > max_bracket_depth;
}

std::string extract_glsl_defaults(std::string_view glsl) {
    ShaderTokens tokens(glsl);
    for (std::size_t index = 0; index < tokens.size(); index = tokens.skip_group(index)) {
        const std::size_t end = tokens[index] == "uniform" ? tokens.find(index, ";") : tokens.size();
        if (end < tokens.size()) tokens.append(end, extract_defaults(tokens, index + 1, end, "const"));
    }
    return tokens.get_text();
}

/// Resolves includes for glslang, and maps its log messages back to source files and lines.
class IncludeHandler : public glslang::TShader::Includer {
public:
    IncludeHandler(ShaderFiles& files, bool is_hlsl) : files_(files), is_hlsl_(is_hlsl) {}

    /// The returned reference is valid for the lifetime of this object.
    const std::string& load_text(std::size_t index) {
        const ShaderText& file = files_.get_files()[index];
        if (file.text.contains('\0')) throw Error(file.file, "not UTF-8 text: contains a NUL byte");
        std::string text = file.text.substr(get_bom_size(file.text)) + "\n";
        // Replace no-break spaces (U+00A0), which are common in code copied from web pages.
        for (std::size_t position = 0; (position = text.find("\xC2\xA0", position)) != std::string::npos;)
            text.replace(position, 2, "  ");
        remove_directive(text, "#version");
        if (remove_directive(text, "#pragma once") && !included_once_.insert(index).second) text = "\n";
        return texts_.emplace_back(is_hlsl_ ? text : extract_glsl_defaults(text));
    }

    IncludeResult* includeSystem(const char* name, const char* /*includer*/, std::size_t /*depth*/) override {
        // glslang is built without exceptions, so the message is stored until throw_first_error() has the line number.
        try {
            const std::size_t index = resolve_include(name);
            const std::string& text = load_text(index);
            include_stack_.push_back(index);
            return new IncludeResult(std::format("{}{}", file_prefix, index), text.data(), text.size(), nullptr);
        } catch (const Error& error) {
            if (include_error_.empty()) include_error_ = error.what();
            return nullptr;
        }
    }

    void releaseInclude(IncludeResult* result) override {
        if (result != nullptr) include_stack_.pop_back();
        delete result;
    }

    /// Throws the first error in `log`, whose lines have the form "ERROR: file3:12: 'token' : message".
    [[noreturn]] void throw_first_error(std::string_view log) const {
        constexpr std::string_view marker = "ERROR: ";
        if (const std::size_t position = log.find(marker); position != std::string_view::npos)
            log.remove_prefix(position + marker.size());
        log = log.substr(0, log.find('\n'));
        std::optional<std::size_t> index;
        if (log.starts_with(file_prefix)) {
            log.remove_prefix(file_prefix.size());
            index = consume_number(log);
        }
        const std::optional<std::size_t> line = index ? consume_number(log) : std::nullopt;
        const std::string message = include_error_.empty() ? clean_log_message(log) : include_error_;
        if (!line || *index >= files_.get_files().size()) throw Error(files_.get_files()[0].file, message);
        throw Error(files_.get_files()[*index].file, static_cast<int>(*line), message);
    }

private:
    static std::string clean_log_message(std::string_view message) {
        std::string text(message.substr(std::min(message.find_first_not_of(' '), message.size())));
        text.erase(text.find_last_not_of(' ') + 1);
        if (text.starts_with("'' : ")) text.erase(0, text.find_first_not_of(' ', 4));
        if (text.ends_with("' : Expected")) return "expected " + text.substr(1, text.rfind('\'') - 1);
        return text;
    }

    std::size_t resolve_include(const char* name) {
        const std::optional<std::size_t> index = files_.resolve_include(name, include_stack_.back());
        if (!index) throw Error(std::format("cannot find the included file '{}'", name));
        if (include_stack_.size() > max_include_depth)
            throw Error(std::format("include depth exceeds the maximum of {}", max_include_depth));
        // A file may be re-entered once, so that an include guard or #pragma once can end the recursion.
        if (std::ranges::count(include_stack_, *index) < 2) return *index;
        std::string cycle;
        const auto last = std::find(include_stack_.rbegin(), include_stack_.rend(), *index).base() - 1;
        for (auto file = last; file != include_stack_.end(); ++file)
            cycle += files_.get_files()[*file].file.filename().string() + " -> ";
        throw Error(std::format("include cycle: {}{}", cycle, name));
    }

    ShaderFiles& files_;
    bool is_hlsl_;
    std::deque<std::string> texts_;
    std::set<std::size_t> included_once_;
    std::vector<std::size_t> include_stack_{0};
    std::string include_error_;
};

/// One glslang invocation on one source string.
class TranslationUnit {
public:
    TranslationUnit(const ShaderSource& source, bool is_hlsl, const std::string& text, std::string preamble)
        : stage_(std::array{EShLangVertex, EShLangFragment, EShLangCompute}[static_cast<int>(source.stage)]),
          shader_(stage_),
          preamble_(std::move(preamble)),
          text_(text.c_str()) {
        static const GlslangProcess glslang_process;
        shader_.setStringsWithLengthsAndNames(&text_, nullptr, &name_, 1);
        shader_.setPreamble(preamble_.c_str());
        shader_.setEnvInput(is_hlsl ? glslang::EShSourceHlsl : glslang::EShSourceGlsl, stage_, glslang::EShClientVulkan,
                            100);
        shader_.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
        shader_.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_3);
        shader_.setAutoMapBindings(true);
        shader_.setAutoMapLocations(true);
        if (is_hlsl) {
            message_flags_ |= EShMsgReadHlsl | EShMsgHlslDX9Compatible | EShMsgHlslLegalization;
            shader_.setEntryPoint("main");
            shader_.setSourceEntryPoint(source.entry_point.c_str());
            shader_.setEnvTargetHlslFunctionality1();
            shader_.setDxPositionW(true);
        } else {
            shader_.setEnvInputVulkanRulesRelaxed();  // allows uniforms outside blocks, as in OpenGL
        }
    }

    std::string preprocess(IncludeHandler& include_handler) {
        std::string text;
        if (!shader_.preprocess(GetDefaultResources(), glsl_version, ECoreProfile, false, false, get_message_flags(),
                                &text, include_handler)) {
            include_handler.throw_first_error(shader_.getInfoLog());
        }
        return text;
    }

    TranslatedShader translate(const ShaderSource& source, IncludeHandler& include_handler) {
        if (!shader_.parse(GetDefaultResources(), glsl_version, ECoreProfile, false, false, get_message_flags(),
                           include_handler)) {
            include_handler.throw_first_error(shader_.getInfoLog());
        }
        if (shader_.getIntermediate()->getNumEntryPoints() == 0) {
            throw Error(source.file, std::format("no function '{}'; set `entry` to the name of the entry point",
                                                 source.entry_point));
        }
        glslang::TProgram program;
        program.addShader(&shader_);
        if (!program.link(get_message_flags())) include_handler.throw_first_error(program.getInfoLog());
        TranslatedShader translated{.defaults = collect_defaults(source, *program.getIntermediate(stage_))};
        glslang::SpvOptions options;
        glslang::GlslangToSpv(*program.getIntermediate(stage_), translated.spirv, &options);
        return translated;
    }

private:
    [[nodiscard]] EShMessages get_message_flags() const { return static_cast<EShMessages>(message_flags_); }

    static float to_float(const glslang::TConstUnion& constant) {
        if (constant.getType() == glslang::EbtInt) return static_cast<float>(constant.getIConst());
        if (constant.getType() == glslang::EbtUint) return static_cast<float>(constant.getUConst());
        if (constant.getType() == glslang::EbtBool) return constant.getBConst() ? 1 : 0;
        return static_cast<float>(constant.getDConst());
    }

    static std::map<std::string, std::vector<float>> collect_defaults(const ShaderSource& source,
                                                                      const glslang::TIntermediate& tree) {
        std::map<std::string, std::vector<float>> defaults;
        for (TIntermNode* node : tree.findLinkerObjects()->getSequence()) {
            const glslang::TIntermSymbol& symbol = *node->getAsSymbolNode();
            if (!symbol.getName().starts_with(default_prefix)) continue;
            const std::string name = symbol.getName().c_str() + default_prefix.size();
            const glslang::TConstUnionArray& value = symbol.getConstArray();
            if (value.empty()) throw Error(source.file, std::format("the initializer of '{}' is not constant", name));
            for (int i = 0; i < value.size(); ++i) defaults[name].push_back(to_float(value[i]));
        }
        return defaults;
    }

    EShLanguage stage_;
    glslang::TShader shader_;
    std::string preamble_;
    const char* text_;
    const char* name_ = "file0";
    int message_flags_ = EShMsgSpvRules | EShMsgVulkanRules;
};

std::string format_defines(const ShaderSource& source) {
    std::string text;
    for (const auto& [name, value] : source.defines) text += std::format("#define {} {}\n", name, value);
    return text;
}

}  // namespace

TranslatedShader translate_glsl(const ShaderSource& source, ShaderFiles& files) {
    std::string preamble = "#extension GL_GOOGLE_include_directive : require\n" + format_defines(source);
    if (source.entry_point != "main") preamble += std::format("#define {} main\n", source.entry_point);
    IncludeHandler include_handler(files, false);
    return TranslationUnit(source, false, include_handler.load_text(0), preamble).translate(source, include_handler);
}

TranslatedShader translate_hlsl(const ShaderSource& source, ShaderFiles& files) {
    IncludeHandler include_handler(files, true);
    const std::string preprocessed =
        TranslationUnit(source, true, include_handler.load_text(0), "#define RELIEF_HLSL 1\n" + format_defines(source))
            .preprocess(include_handler);
    if (exceeds_bracket_depth(ShaderTokens(preprocessed)))
        throw Error(source.file, std::format("bracket nesting depth exceeds the maximum of {}", max_bracket_depth));
    AdaptedHlsl adapted = adapt_hlsl("#line 1 \"file0\"\n" + preprocessed);
    TranslatedShader translated = TranslationUnit(source, true, adapted.text, "").translate(source, include_handler);
    SpirvModule module(translated.spirv);
    fix_remainder_signs(module);
    translated.spirv = module.to_words();
    translated.sampler_states = std::move(adapted.sampler_states);
    return translated;
}

}  // namespace relief
