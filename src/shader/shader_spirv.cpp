#include "shader/shader_spirv.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>

namespace relief {
namespace {

constexpr std::size_t header_word_count = 5;

auto make_decoration_predicate(std::uint32_t id, SpvDecoration kind) {
    return [=](const SpirvInstruction& instruction) {
        return instruction.op == SpvOpDecorate && instruction.operands[0] == id && instruction.operands[1] == kind;
    };
}

bool is_type(const SpirvInstruction& instruction) {
    return instruction.op >= SpvOpTypeVoid && instruction.op <= SpvOpTypeFunction;
}

/// Follows FragCoord through loads, local variables and component insertions, which compilers emit for SV_Position.
struct FragCoordTracker {
    static constexpr std::uint32_t z_index = 2;

    std::set<std::uint32_t> copies;         ///< variables and values that may hold FragCoord.z in their z component
    std::set<std::uint32_t> other_indices;  ///< constants that select another component
    std::set<std::uint32_t> local_variables;

    /// Also adds the copy that `instruction` creates, if any.
    bool may_read_z(const SpirvInstruction& instruction) {
        const std::vector<std::uint32_t>& operands = instruction.operands;
        const auto is_copy = [&](std::uint32_t id) { return copies.contains(id); };
        const auto any_copy_from = [&](int first) {
            return std::any_of(operands.begin() + first, operands.end(), is_copy);
        };
        switch (instruction.op) {
        case SpvOpLine:
            return false;
        case SpvOpVariable:
            return any_copy_from(3);
        case SpvOpLoad:
            if (is_copy(operands[2])) copies.insert(operands[1]);
            return false;
        case SpvOpStore:
            if (!is_copy(operands[1])) return false;
            copies.insert(operands[0]);
            return !local_variables.contains(operands[0]);
        case SpvOpCompositeInsert:
            if (is_copy(operands[3])) copies.insert(operands[1]);
            return is_copy(operands[2]);
        case SpvOpAccessChain:
            return is_copy(operands[2]) && (operands.size() < 4 || !other_indices.contains(operands[3]));
        case SpvOpCompositeExtract:
            return is_copy(operands[2]) && operands[3] == z_index;
        case SpvOpVectorShuffle:
            if (operands[2] != operands[3]) return is_copy(operands[2]) || is_copy(operands[3]);
            return is_copy(operands[2]) && std::any_of(operands.begin() + 4, operands.end(),
                                                       [](std::uint32_t index) { return index % 4 == z_index; });
        case SpvOpExtInst:
            return any_copy_from(4);  // skips the literal instruction number, which could equal an id
        default:
            return any_copy_from(0);
        }
    }
};

}  // namespace

std::string_view SpirvInstruction::get_string(std::size_t operand_index) const {
    return reinterpret_cast<const char*>(&operands[operand_index]);
}

SpirvModule::SpirvModule(const std::vector<std::uint32_t>& words)
    : header_(words.begin(), words.begin() + header_word_count) {
    for (auto word = words.begin() + header_word_count; word != words.end(); word += *word >> SpvWordCountShift) {
        instructions.push_back(
            {static_cast<SpvOp>(*word & SpvOpCodeMask), {word + 1, word + (*word >> SpvWordCountShift)}});
    }
}

std::vector<std::uint32_t> SpirvModule::to_words() const {
    std::vector<std::uint32_t> words = header_;
    for (const auto& [op, operands] : instructions) {
        words.push_back((operands.size() + 1) << SpvWordCountShift | op);
        words.insert(words.end(), operands.begin(), operands.end());
    }
    return words;
}

std::optional<std::uint32_t> SpirvModule::find_decoration(std::uint32_t id, SpvDecoration kind) const {
    const auto found = std::ranges::find_if(instructions, make_decoration_predicate(id, kind));
    if (found == instructions.end()) return std::nullopt;
    return found->operands.back();
}

void SpirvModule::decorate(std::uint32_t id, SpvDecoration kind, std::uint32_t value) {
    undecorate(id, kind);
    instructions.insert(std::ranges::find_if(instructions, is_type), {SpvOpDecorate, {id, kind, value}});
}

void SpirvModule::undecorate(std::uint32_t id, SpvDecoration kind) {
    std::erase_if(instructions, make_decoration_predicate(id, kind));
}

bool SpirvModule::select_entry_point(SpvExecutionModel model, std::string_view name) {
    const auto entry = std::ranges::find_if(instructions, [&](const SpirvInstruction& instruction) {
        return instruction.op == SpvOpEntryPoint && instruction.operands[0] == model &&
               instruction.get_string(2) == name;
    });
    if (entry == instructions.end()) return false;
    std::vector<std::uint32_t>& operands = entry->operands;
    const std::uint32_t function = operands[1];
    operands.erase(operands.begin() + 2, operands.begin() + 2 + name.size() / 4 + 1);
    operands.insert(operands.begin() + 2, {'m' | 'a' << 8 | 'i' << 16 | 'n' << 24, 0});
    std::erase_if(instructions, [&](const SpirvInstruction& instruction) {
        return (instruction.op == SpvOpEntryPoint && instruction.operands[1] != function) ||
               (instruction.op == SpvOpExecutionMode && instruction.operands[0] != function);
    });
    return true;
}

void SpirvModule::add_execution_mode(SpvExecutionMode mode) {
    const auto entry = std::ranges::find(instructions, SpvOpEntryPoint, &SpirvInstruction::op);
    instructions.insert(entry + 1, {SpvOpExecutionMode, {entry->operands[1], mode}});
}

void SpirvModule::remap_locations(SpvStorageClass storage,
                                  const std::vector<std::pair<std::uint32_t, std::uint32_t>>& remap) {
    std::set<std::uint32_t> variables;
    for (const auto& [op, operands] : instructions) {
        if (op == SpvOpVariable && operands[2] == storage) variables.insert(operands[1]);
    }
    for (auto& [op, operands] : instructions) {
        if (op != SpvOpDecorate || operands[1] != SpvDecorationLocation || !variables.contains(operands[0])) continue;
        const auto mapping = std::ranges::find(remap, operands[2], [](const auto& pair) { return pair.first; });
        if (mapping != remap.end()) operands[2] = mapping->second;
    }
}

void SpirvModule::strip_semantics() {
    std::erase_if(instructions, [](const SpirvInstruction& instruction) {
        return instruction.op == SpvOpDecorateString || instruction.op == SpvOpMemberDecorateString ||
               (instruction.op == SpvOpDecorateId && instruction.operands[1] == SpvDecorationCounterBuffer) ||
               (instruction.op == SpvOpExtension && instruction.get_string(0).starts_with("SPV_GOOGLE_"));
    });
}

bool accesses_fragment_depth(const SpirvModule& module) {
    FragCoordTracker tracker;
    for (const auto& [op, operands] : module.instructions) {
        if (op == SpvOpExecutionMode && operands[1] == SpvExecutionModeDepthReplacing) return true;
        if (op == SpvOpMemberDecorate && operands[2] == SpvDecorationBuiltIn && operands[3] == SpvBuiltInFragCoord)
            return true;
        if (op == SpvOpDecorate && operands[1] == SpvDecorationBuiltIn && operands[2] == SpvBuiltInFragCoord)
            tracker.copies.insert(operands[0]);
        if (op == SpvOpConstant && operands[2] != FragCoordTracker::z_index) tracker.other_indices.insert(operands[1]);
        if (op == SpvOpVariable && operands[2] == SpvStorageClassFunction) tracker.local_variables.insert(operands[1]);
    }
    const std::ranges::subrange functions(std::ranges::find(module.instructions, SpvOpFunction, &SpirvInstruction::op),
                                          module.instructions.end());
    // In a loop, a load can precede the store that makes its variable a copy, so iterate until no copy is added.
    for (std::size_t copy_count = 0; copy_count != tracker.copies.size();) {
        copy_count = tracker.copies.size();
        for (const SpirvInstruction& instruction : functions) {
            if (tracker.may_read_z(instruction)) return true;
        }
    }
    return false;
}

std::optional<std::string> validate_spirv(const std::vector<std::uint32_t>& words) {
    std::string error;
    spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
    tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&, const char* message) {
        if (error.empty()) error = message;
    });
    if (tools.Validate(words)) return std::nullopt;
    return error.substr(0, error.find('\n'));
}

std::vector<std::uint32_t> legalize_spirv(const std::vector<std::uint32_t>& words) {
    spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_3);
    optimizer.SetMessageConsumer([](spv_message_level_t, const char*, const spv_position_t&, const char*) {});
    optimizer.RegisterLegalizationPasses();
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    std::vector<std::uint32_t> legalized;
    // If the optimizer fails, return the input, so that the validator reports the cause.
    return optimizer.Run(words.data(), words.size(), &legalized, options) ? legalized : words;
}

}  // namespace relief
