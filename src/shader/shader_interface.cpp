#include "shader/shader_interface.hpp"

#include <algorithm>
#include <bitset>
#include <charconv>
#include <format>

#include "relief/error.hpp"
#include "relief/semantics.h"

namespace relief {
namespace {

/// Desktop GPUs and lavapipe pass 128 components between stages, of which the clip position uses four.
constexpr std::uint32_t max_location_count = 31;
constexpr std::uint32_t texcoord_count = 16;

using Variables = std::vector<Reflected<StageVariable>>;
using LocationRemap = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

std::string normalize_semantic(std::string_view semantic) {
    std::string text = to_upper_case(semantic);
    const std::size_t digits_start = text.find_last_not_of("0123456789") + 1;
    std::string base_name = text.substr(0, digits_start);
    if (base_name == "UV" || base_name == "TEXCOORDS") base_name = "TEXCOORD";
    if (base_name == "BITANGENT") base_name = "BINORMAL";
    if (base_name == "COLOUR") base_name = "COLOR";
    return base_name + text.substr(std::min(text.find_first_not_of('0', digits_start), text.size()));
}

/// Infers a semantic from a GLSL variable name: v_uv, inTexCoord and aUV all map to TEXCOORD.
std::string infer_semantic(std::string_view name) {
    for (const std::string_view prefix : {"in", "out", "frag", "vs", "a", "v", "f"}) {
        if (!name.starts_with(prefix) || name.size() == prefix.size()) continue;
        const char next = name[prefix.size()];
        if (next == '_') return normalize_semantic(name.substr(prefix.size() + 1));
        if (next >= 'A' && next <= 'Z') return normalize_semantic(name.substr(prefix.size()));
    }
    return normalize_semantic(name);
}

std::optional<std::uint32_t> parse_semantic_index(std::string_view base_name, const std::string& semantic,
                                                  std::uint32_t count) {
    for (std::uint32_t index = 0; index < count; ++index) {
        if (semantic == (index == 0 ? std::string(base_name) : std::format("{}{}", base_name, index))) return index;
    }
    return std::nullopt;
}

std::optional<std::uint32_t> get_fixed_location(const std::string& semantic) {
    if (semantic == "POSITION" || semantic == "POS" || semantic == "SV_POSITION") return RELIEF_POSITION;
    if (semantic == "NORMAL") return RELIEF_NORMAL;
    if (semantic == "TANGENT") return RELIEF_TANGENT;
    if (semantic == "BINORMAL") return RELIEF_BINORMAL;
    if (const auto index = parse_semantic_index("COLOR", semantic, 2)) return RELIEF_COLOR + *index;
    if (const auto index = parse_semantic_index("TEXCOORD", semantic, texcoord_count)) return RELIEF_TEXCOORD + *index;
    return std::nullopt;
}

/// glslang splits an array into variables that share its semantic, whereas HLSL increments the index for each element.
std::string get_element_semantic(const StageVariable& variable) {
    const std::size_t bracket_position = variable.name.rfind('[');
    if (bracket_position == std::string::npos || !variable.name.ends_with(']')) return variable.semantic;
    const auto parse_number = [](std::string_view text) {
        std::uint32_t number = 0;
        std::from_chars(text.data(), text.data() + text.size(), number);
        return number;
    };
    const std::size_t digits_start = variable.semantic.find_last_not_of("0123456789") + 1;
    const std::uint32_t index = parse_number(variable.semantic.substr(digits_start)) +
                                parse_number(variable.name.substr(bracket_position + 1)) * variable.location_count;
    return variable.semantic.substr(0, digits_start) + std::to_string(index);
}

Variables resolve_semantics(Variables variables) {
    for (StageVariable& variable : variables) {
        // DXC stores the semantic only in the name. HLSL compilers assign locations in declaration order.
        for (const std::string_view prefix : {"in.var.", "out.var."}) {
            if (variable.name.starts_with(prefix)) variable.semantic = variable.name.substr(prefix.size());
        }
        if (!variable.semantic.empty()) variable.has_explicit_location = false;
        variable.semantic = variable.semantic.empty() ? infer_semantic(variable.name)
                                                      : normalize_semantic(get_element_semantic(variable));
    }
    return variables;
}

/// Turns the output with `semantic` into `built_in`: Direct3D 9 declares position and depth as ordinary outputs.
bool make_built_in(SpirvModule& module, Variables& outputs, std::string_view semantic, SpvBuiltIn built_in) {
    const bool has_built_in = std::ranges::any_of(module.instructions, [&](const SpirvInstruction& instruction) {
        const auto& operands = instruction.operands;
        return (instruction.op == SpvOpDecorate || instruction.op == SpvOpMemberDecorate) && operands.size() >= 3 &&
               operands.end()[-2] == SpvDecorationBuiltIn && operands.back() == built_in;
    });
    const auto output = std::ranges::find(outputs, semantic, &StageVariable::semantic);
    // Only HLSL variables have a Location decoration that is not explicit.
    if (has_built_in || output == outputs.end() || !module.find_decoration(output->id, SpvDecorationLocation) ||
        output->has_explicit_location) {
        return false;
    }
    module.undecorate(output->id, SpvDecorationLocation);
    module.decorate(output->id, SpvDecorationBuiltIn, built_in);
    outputs.erase(output);
    return true;
}

using LocationLookup = std::optional<std::uint32_t> (*)(const std::string& semantic);

std::optional<std::uint32_t> get_color_attachment_location(const std::string& semantic) {
    const auto index = parse_semantic_index("COLOR", semantic, 8);
    return index ? index : parse_semantic_index("SV_TARGET", semantic, 8);
}

/// Assigns explicit locations first, then those fixed by semantics, then free ones, wrapping around from `first_free`.
std::vector<StageVariable> allocate_locations(SpirvModule& module, Variables variables, LocationLookup lookup_location,
                                              std::uint32_t first_free, const std::string& file) {
    std::bitset<max_location_count> used_locations;
    std::vector<StageVariable> assigned;
    const auto try_assign = [&](Reflected<StageVariable>& variable, std::optional<std::uint32_t> location) {
        if (!location || *location + variable.location_count > max_location_count) return false;
        const auto location_mask = decltype(used_locations)((1ULL << variable.location_count) - 1) << *location;
        if ((used_locations & location_mask).any() && !variable.has_explicit_location) return false;
        used_locations |= location_mask;
        variable.location = *location;
        module.decorate(variable.id, SpvDecorationLocation, *location);
        assigned.push_back(variable);
        return true;
    };
    std::erase_if(variables, [&](auto variable) {
        return variable.has_explicit_location && try_assign(variable, variable.location);
    });
    std::erase_if(variables, [&](auto variable) { return try_assign(variable, lookup_location(variable.semantic)); });
    for (Reflected<StageVariable>& variable : variables) {
        std::uint32_t attempt_count = 0;
        while (attempt_count < max_location_count &&
               !try_assign(variable, (first_free + attempt_count) % max_location_count))
            ++attempt_count;
        if (attempt_count == max_location_count) {
            throw Error(file, std::format("no free location for '{}': stages pass at most {} vectors", variable.name,
                                          max_location_count));
        }
    }
    std::ranges::sort(assigned, {}, &StageVariable::location);
    return assigned;
}

template <typename Predicate>
const StageVariable* find_output(const ShaderProgram& program, Predicate predicate) {
    const auto found = std::ranges::find_if(program.vertex.outputs, predicate);
    return found == program.vertex.outputs.end() ? nullptr : &*found;
}

const StageVariable* find_matching_output(const StageVariable& input, const ShaderProgram& program,
                                          bool match_by_semantic) {
    const auto find_by_location = [&](std::optional<std::uint32_t> location) {
        return find_output(program, [&](const StageVariable& output) {
            return output.location == location && (output.has_explicit_location || input.has_explicit_location);
        });
    };
    const std::optional<std::uint32_t> fixed = get_fixed_location(input.semantic);
    if (input.has_explicit_location) return find_by_location(match_by_semantic && fixed ? fixed : input.location);
    const StageVariable* output = find_output(program, [&](const StageVariable& candidate) {
        return candidate.semantic == input.semantic && candidate.name == input.name;
    });
    if (output == nullptr)
        output = find_output(program, [&](const auto& candidate) { return candidate.semantic == input.semantic; });
    return output != nullptr ? output : find_by_location(fixed);
}

void remap_inputs(CompiledShader& shader, const LocationRemap& remap) {
    std::map<std::uint32_t, std::string> inputs_by_location;
    for (std::size_t i = 0; i < remap.size(); ++i) {
        const auto [first, is_new] = inputs_by_location.emplace(remap[i].second, shader.inputs[i].name);
        if (is_new) continue;
        throw Error(shader.name, std::format("the inputs '{}' and '{}' both read {}", first->second,
                                             shader.inputs[i].name, shader.inputs[i].semantic));
    }
    if (std::ranges::all_of(remap, [](const auto& mapping) { return mapping.first == mapping.second; })) return;
    SpirvModule module(shader.spirv);
    module.remap_locations(SpvStorageClassInput, remap);
    shader.spirv = module.to_words();
    for (std::size_t i = 0; i < remap.size(); ++i) shader.inputs[i].location = remap[i].second;
}

void link_vertex_attributes(CompiledShader& vertex) {
    LocationRemap remap;
    for (const StageVariable& input : vertex.inputs) {
        std::optional<std::uint32_t> location = get_fixed_location(input.semantic);
        if (!location && input.has_explicit_location) location = input.location;
        if (!location || *location + input.location_count > RELIEF_TEXCOORD + 2 || input.type != ScalarType::float32) {
            throw Error(vertex.name,
                        std::format("no mesh attribute {} for the input '{}'; the attributes are POSITION, NORMAL, "
                                    "TANGENT, BINORMAL, COLOR, TEXCOORD0 and TEXCOORD1, all floating-point",
                                    input.semantic, input.name));
        }
        remap.emplace_back(input.location, *location);
    }
    remap_inputs(vertex, remap);
}

}  // namespace

void assign_locations(SpirvModule& module, const ShaderReflection& reflection, CompiledShader& shader) {
    constexpr std::uint32_t first_free = RELIEF_TEXCOORD + texcoord_count;
    shader.inputs = allocate_locations(module, resolve_semantics(reflection.get_inputs()), get_fixed_location,
                                       first_free, shader.name);
    Variables outputs = resolve_semantics(reflection.get_outputs());
    if (shader.stage == ShaderStage::vertex) {
        make_built_in(module, outputs, "POSITION", SpvBuiltInPosition);
        shader.outputs = allocate_locations(module, outputs, get_fixed_location, first_free, shader.name);
    } else {
        if (make_built_in(module, outputs, "DEPTH", SpvBuiltInFragDepth)) {
            module.add_execution_mode(SpvExecutionModeDepthReplacing);
        }
        shader.outputs = allocate_locations(module, outputs, get_color_attachment_location, 0, shader.name);
    }
}

void link_stages(ShaderProgram& program, bool standard_vertex_shader) {
    if (!standard_vertex_shader) link_vertex_attributes(program.vertex);
    const std::string vertex_shader_name = standard_vertex_shader ? "the standard vertex shader" : program.vertex.name;
    LocationRemap remap;
    for (const StageVariable& input : program.fragment.inputs) {
        const StageVariable* output = find_matching_output(input, program, standard_vertex_shader);
        const auto throw_link_error = [&](const std::string& message) {
            throw Error(program.fragment.name, std::format("the input '{}' reads {}", input.name, message));
        };
        if (output == nullptr)
            throw_link_error(std::format("{}, which {} does not write", input.semantic, vertex_shader_name));
        if (input.component_count > output->component_count || input.location_count > output->location_count ||
            input.type != output->type) {
            throw_link_error(
                std::format("{} with a wider or different type than {} writes", input.semantic, vertex_shader_name));
        }
        remap.emplace_back(input.location, output->location);
    }
    remap_inputs(program.fragment, remap);
}

}  // namespace relief
