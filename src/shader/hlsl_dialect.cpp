#include "shader/hlsl_dialect.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "shader/uniform_defaults.hpp"

namespace relief {
namespace {

bool is_any_of(std::string_view token, std::initializer_list<std::string_view> words) {
    return std::ranges::contains(words, token);
}

WrapMode parse_address_mode(std::string_view value) {
    return parse_enum(value, sampler_wrap_modes)
        .value_or(value.starts_with("mirror") ? WrapMode::mirror : WrapMode::wrap);
}

/// `{ Texture = <name>; MagFilter = POINT; AddressU = Clamp; }`, or Direct3D 10's `Filter = MIN_MAG_MIP_POINT;`.
SamplerState parse_sampler_state(const ShaderTokens& tokens, std::size_t open_index) {
    SamplerState state;
    for (std::size_t index = open_index + 1, end = tokens.skip_group(open_index); index < end; ++index) {
        if (tokens[index] != "=") continue;
        const std::string key = to_lower(tokens[index - 1]);
        const std::string_view word = tokens[tokens.is_identifier(index + 1) ? index + 1 : index + 2];
        const std::string value = to_lower(word);
        if (key == "texture") state.texture = word;
        if (key == "addressu") state.overrides.u = parse_address_mode(value);
        if (key == "addressv") state.overrides.v = parse_address_mode(value);
        if (key == "srgbtexture") state.overrides.color_space = value == "true" ? ColorSpace::srgb : ColorSpace::linear;
        if (is_any_of(key, {"filter", "minfilter", "magfilter"}) && value == "anisotropic") {
            state.overrides.filter = TextureFilter::anisotropic;
        } else if (is_any_of(key, {"filter", "magfilter"}) && state.overrides.filter != TextureFilter::anisotropic) {
            const bool is_point_filter =
                value.substr(std::min(value.find("mag_"), value.size())).starts_with("mag_point") ||
                is_any_of(value, {"point", "min_mag_mip_point", "min_linear_mag_mip_point"});
            state.overrides.filter = is_point_filter ? TextureFilter::nearest : TextureFilter::linear;
        }
    }
    return state;
}

/// Resolves each `sampler` type from its use: a combined sampler in Direct3D 9, a separate sampler in Direct3D 10.
void infer_sampler_types(ShaderTokens& tokens) {
    std::map<std::string_view, std::string> types;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i + 1] != "(") continue;
        for (const std::string dimension : {"1D", "2D", "3D", "CUBE"}) {
            if (tokens[i].starts_with("tex" + dimension)) types[tokens[i + 2]] = "sampler" + dimension;
        }
        if (tokens[i - 1] == "." && (tokens[i].starts_with("Sample") || tokens[i].starts_with("Gather"))) {
            types[tokens[i + 2]] = "SamplerState";
        }
    }
    // A sampler that is only passed to functions follows the convention of the other samplers.
    const bool uses_combined_samplers =
        std::ranges::any_of(types, [](const auto& type) { return type.second != "SamplerState"; });
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i] != "sampler" || !tokens.is_identifier(i + 1)) continue;
        const auto type = types.find(tokens[i + 1]);
        tokens.replace(i, type != types.end() ? type->second : uses_combined_samplers ? "sampler2D" : "SamplerState");
    }
}

/// glslang constant-folds float remainders incorrectly. Multiplying by a non-constant 1 prevents the folding.
void prevent_remainder_folding(ShaderTokens& tokens) {
    bool in_integer_constant = false;  // may be an array size, so it must remain a constant expression
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i] == "case" || (tokens[i] == "const" && is_any_of(tokens[i + 1], {"int", "uint"}))) {
            in_integer_constant = true;
        }
        if (is_any_of(tokens[i], {";", "{", ":"})) in_integer_constant = false;
        if (in_integer_constant) continue;
        if (tokens[i] == "%" && tokens[i + 1] != "=") tokens.replace(i, "* relief_one %");
        if (tokens[i] == "fmod" && tokens[i + 1] == "(") tokens.append(i + 1, "float(relief_one) * ");
    }
}

/// Emulates Direct3D 9's VPOS (integer pixel coordinates) and VFACE (±1) by making the parameter a local variable.
void adapt_pixel_parameters(ShaderTokens& tokens) {
    for (std::size_t i = 3; i < tokens.size(); ++i) {
        if (tokens[i - 1] != ":" || !is_any_of(tokens[i + 1], {",", ")"})) continue;
        const std::string semantic = to_lower(tokens[i]);
        if (semantic != "vpos" && semantic != "vface") continue;
        const std::size_t body_index = tokens.find(i, "{;");
        if (tokens[body_index] != "{") continue;
        const bool is_position = semantic == "vpos";
        tokens.append(body_index,
                      std::format(" {0} {1} = ({0})({2});", tokens[i - 3], tokens[i - 2],
                                  is_position ? "relief_vpos - float4(0.5, 0.5, 0, 0)" : "relief_vface ? 1 : -1"));
        tokens.replace(i - 3, is_position ? "float4" : "bool");
        tokens.replace(i - 2, "relief_" + semantic);
        tokens.replace(i, is_position ? "SV_Position" : "SV_IsFrontFace");
    }
}

class DeclarationRewriter {
public:
    DeclarationRewriter(ShaderTokens& tokens, AdaptedHlsl& adapted) : tokens_(tokens), adapted_(adapted) {
        for (std::size_t i = 0; i < tokens.size(); ++i) {
            if (tokens[i + 1] == "." || tokens[i + 1] == "[") object_names_.insert(tokens[i]);
        }
    }

    /// Rewrites the global declaration at token `begin`, and returns the index of the next declaration.
    std::size_t adapt_declaration(std::size_t begin) {
        std::size_t type_index = begin;
        while (is_any_of(tokens_[type_index], {"uniform", "shared", "extern"})) ++type_index;
        tokens_.erase(begin, type_index);
        const std::string word = to_lower(tokens_[type_index]);
        if (word.starts_with("technique"))
            return erase_tokens(begin, tokens_.skip_group(tokens_.find(type_index, "{")));
        if (word == "cbuffer") return adapt_block(tokens_.find(type_index, "{"));

        const std::size_t delimiter_index = tokens_.find(type_index, "(:=;{");
        if (tokens_[delimiter_index] == "(") {
            const std::size_t body_index = tokens_.find(delimiter_index, "{;");
            return tokens_.skip_group(body_index);
        }
        const std::size_t end = find_semicolon(type_index);
        if (is_any_of(word, {"string", "texture", "blendstate", "depthstencilstate", "rasterizerstate"}) ||
            (word.starts_with("texture") && tokens_[type_index][0] == 't' &&
             !object_names_.contains(tokens_[type_index + 1]))) {
            return erase_tokens(begin, end + 1);
        }
        if (word.starts_with("sampler")) {
            adapt_sampler(type_index + 1, end);
        } else if (!is_any_of(word, {"static", "const", "struct", "typedef", ";"}) && end < tokens_.size()) {
            tokens_.append(end, extract_defaults(tokens_, type_index, end, "static const"));
        }
        erase_annotation(type_index, end);
        return end + 1;
    }

private:
    std::size_t erase_tokens(std::size_t begin, std::size_t end) {
        tokens_.erase(begin, end);
        return end;
    }

    /// The index of the semicolon that ends the declaration, skipping those inside its annotation.
    [[nodiscard]] std::size_t find_semicolon(std::size_t begin) const {
        const std::size_t open_index = find_annotation(begin);
        return tokens_.find(tokens_[open_index] == "<" ? tokens_.find(open_index, ">") : begin, ";");
    }

    /// The index of the annotation's "<", or of the first "=" or ";" if there is no annotation.
    [[nodiscard]] std::size_t find_annotation(std::size_t begin) const {
        const bool is_template = tokens_[begin + 1] == "<";
        return tokens_.find(is_template ? begin + 2 : begin, "<=;");
    }

    void erase_annotation(std::size_t begin, std::size_t end) {
        const std::size_t open_index = find_annotation(begin);
        if (open_index < end && tokens_[open_index] == "<") erase_tokens(open_index, tokens_.find(open_index, ">") + 1);
    }

    void adapt_sampler(std::size_t name_index, std::size_t end) {
        const std::size_t open_index = tokens_.find(name_index, "{;");
        if (open_index >= end) return;
        adapted_.sampler_states[std::string(tokens_[name_index])] = parse_sampler_state(tokens_, open_index);
        erase_tokens(tokens_.find(name_index, "={"), end);
    }

    std::size_t adapt_block(std::size_t open_index) {
        const std::size_t close_index = tokens_.skip_group(open_index) - 1;
        if (tokens_[close_index] != "}") return tokens_.size();
        std::string constants;
        for (std::size_t index = open_index + 1; find_semicolon(index) < close_index;
             index = find_semicolon(index) + 1) {
            if (tokens_[index] != "static")
                constants += extract_defaults(tokens_, index, find_semicolon(index), "static const");
            erase_annotation(index, find_semicolon(index));
        }
        const std::size_t last = tokens_[close_index + 1] == ";" ? close_index + 1 : close_index;
        tokens_.append(last, constants);
        return last + 1;
    }

    ShaderTokens& tokens_;
    AdaptedHlsl& adapted_;
    std::set<std::string_view> object_names_;  ///< identifiers that are followed by "." or "["
};

}  // namespace

AdaptedHlsl adapt_hlsl(std::string_view source) {
    ShaderTokens tokens(source);
    infer_sampler_types(tokens);
    prevent_remainder_folding(tokens);
    adapt_pixel_parameters(tokens);
    // glslang maps an out parameter's POSITION to the clip position even if SV_Position exists. POSITION0 avoids that.
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        const bool is_parameter = is_any_of(tokens[i - 4], {"out", "inout"}) && tokens[i - 1] == ":";
        if (is_parameter && to_lower(tokens[i]) == "position") tokens.append(i, "0");
    }
    AdaptedHlsl adapted;
    DeclarationRewriter rewriter(tokens, adapted);
    for (std::size_t index = 0; index < tokens.size();) index = rewriter.adapt_declaration(index);
    adapted.text = "static int relief_one = 1;\n" + tokens.get_text();
    return adapted;
}

void fix_remainder_signs(SpirvModule& module) {
    for (SpirvInstruction& instruction : module.instructions) {
        if (instruction.op == SpvOpFMod) instruction.op = SpvOpFRem;
        if (instruction.op == SpvOpSMod) instruction.op = SpvOpSRem;
    }
}

}  // namespace relief
