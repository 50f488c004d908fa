// A SPIR-V module as an instruction list, for the edits that SPIRV-Tools does not provide.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <spirv_cross/spirv.h>

namespace relief {

struct SpirvInstruction {
    SpvOp op = SpvOpNop;
    std::vector<std::uint32_t> operands;

    /// The literal string that starts at `operand_index`.
    [[nodiscard]] std::string_view get_string(std::size_t operand_index) const;
};

class SpirvModule {
public:
    /// `words` must be a valid module.
    explicit SpirvModule(const std::vector<std::uint32_t>& words);
    [[nodiscard]] std::vector<std::uint32_t> to_words() const;

    [[nodiscard]] std::optional<std::uint32_t> find_decoration(std::uint32_t id, SpvDecoration kind) const;
    /// Adds the decoration, or replaces its value.
    void decorate(std::uint32_t id, SpvDecoration kind, std::uint32_t value);
    void undecorate(std::uint32_t id, SpvDecoration kind);

    /// Removes the other entry points and renames this one to "main". Returns false if it does not exist.
    bool select_entry_point(SpvExecutionModel model, std::string_view name);
    void add_execution_mode(SpvExecutionMode mode);

    /// Applies all (old location, new location) pairs simultaneously to the variables of class `storage`.
    void remap_locations(SpvStorageClass storage, const std::vector<std::pair<std::uint32_t, std::uint32_t>>& remap);

    /// Removes HLSL semantic decorations, which drivers accept only with an extension.
    void strip_semantics();

    std::vector<SpirvInstruction> instructions;

private:
    std::vector<std::uint32_t> header_;
};

/// Whether a fragment shader may write FragDepth or read FragCoord.z. Conservative: passing the whole vector counts.
bool accesses_fragment_depth(const SpirvModule& module);

/// Returns the validator's first error, or nullopt if the module is valid for Vulkan 1.3.
std::optional<std::string> validate_spirv(const std::vector<std::uint32_t>& words);

/// Runs the legalization passes, which eliminate textures and samplers passed as values (legal in HLSL but not in
/// Vulkan). Unread inputs are removed too.
std::vector<std::uint32_t> legalize_spirv(const std::vector<std::uint32_t>& words);

}  // namespace relief
