// SPIR-V reflection with SPIRV-Cross.
#pragma once

#include <cstdint>
#include <memory>

#include "shader/shader_compiler.hpp"

struct spvc_context_s;
struct spvc_compiler_s;
struct spvc_resources_s;

namespace relief {

template <typename Declaration>
struct Reflected : Declaration {
    std::uint32_t id = 0;
};

/// ASCII only. Semantics are case-insensitive, and are stored in upper case.
std::string to_upper_case(std::string_view text);

class ShaderReflection {
public:
    /// `file` is used only in error messages.
    ShaderReflection(const std::vector<std::uint32_t>& spirv, std::filesystem::path file);

    [[nodiscard]] std::vector<Reflected<ShaderResource>> get_resources() const;
    [[nodiscard]] std::uint32_t get_push_constant_size() const;

    /// `semantic` is the unnormalized HLSL semantic, or empty.
    [[nodiscard]] std::vector<Reflected<StageVariable>> get_inputs() const;
    [[nodiscard]] std::vector<Reflected<StageVariable>> get_outputs() const;

    /// Maps each separate sampler's name to the name of one texture that it samples.
    [[nodiscard]] std::map<std::string, std::string> get_sampled_textures() const;

private:
    void check_result(int result) const;

    std::filesystem::path file_;
    std::shared_ptr<spvc_context_s> context_;
    spvc_compiler_s* compiler_ = nullptr;
    spvc_resources_s* resources_ = nullptr;
};

}  // namespace relief
