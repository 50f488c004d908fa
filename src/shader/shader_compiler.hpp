// Compiles GLSL, HLSL or SPIR-V to SPIR-V with reflection data. Needs no device. Thread safe.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/render_state.hpp"
#include "base/shader_source.hpp"

namespace relief {

enum class ScalarType { float32, int32, uint32 };  ///< a bool in a block is a uint32

/// A scalar, vector or matrix in a block, or an array of them. Structs are flattened: "sun.color", "lamps[1].color".
struct BlockMember {
    std::string name;
    ScalarType type = ScalarType::float32;
    std::uint32_t offset = 0;
    /// A value consists of `element_count` × `vector_count` vectors of `component_count` scalars. A matrix's vectors
    /// are its rows in HLSL and its columns in GLSL. Strides are in bytes.
    std::uint32_t component_count = 1, component_stride = 4;
    std::uint32_t vector_count = 1, vector_stride = 0;
    std::uint32_t element_count = 1, element_stride = 0;
    std::string semantic;              ///< of an HLSL uniform, in upper case: WORLDVIEWPROJECTION
    std::vector<float> default_value;  ///< the initializer in the shader source; empty if there is none
};

enum class ResourceKind {
    uniform_block,
    storage_block,
    sampled_texture,  ///< a combined image sampler
    texture,
    sampler,
    storage_image,
};

enum class TextureType { texture_2d, texture_2d_array, cube, cube_array, texture_3d };

struct ShaderResource {
    std::string name;  ///< for a block, its type name
    ResourceKind kind = ResourceKind::uniform_block;
    std::uint32_t set = 0;
    std::uint32_t binding = 0;
    std::uint32_t count = 1;           ///< descriptor count
    std::uint32_t size = 0;            ///< block size in bytes, excluding a runtime-sized array
    std::vector<BlockMember> members;  ///< of a uniform block
    TextureType texture_type = TextureType::texture_2d;
    bool is_depth = false;               ///< sampled with depth comparison
    SamplerOverrides sampler_overrides;  ///< from an HLSL sampler_state
    std::string alias;  ///< a sampler_state's `Texture = <alias>`; for a sampler, a texture that it samples
};

struct StageVariable {
    /// Upper case, with index 0 omitted: POSITION, NORMAL, TANGENT, BINORMAL, COLOR, TEXCOORD, TEXCOORD1... For GLSL it
    /// is the variable name without a prefix such as in_, out_, v_ or a_; uv is TEXCOORD, bitangent is BINORMAL.
    std::string semantic;
    std::string name;
    std::uint32_t location = 0;
    std::uint32_t location_count = 1;    ///< a matrix, array or block occupies several
    bool has_explicit_location = false;  ///< set in the source, not derived from the semantic
    std::uint32_t component_count = 4;
    ScalarType type = ScalarType::float32;
};

struct CompiledShader {
    std::string name;  ///< the source file, for error messages and debug names
    ShaderStage stage = ShaderStage::fragment;
    std::vector<std::uint32_t> spirv;       ///< its entry point is named "main"
    std::vector<ShaderResource> resources;  ///< all declared resources, including unused ones
    std::uint32_t push_constant_size = 0;
    std::vector<StageVariable> inputs;  ///< the inputs that are read, excluding built-ins
    std::vector<StageVariable> outputs;
    std::vector<std::filesystem::path> dependencies;  ///< the files on disk that were read
};

/// GLSL needs neither #version (460 is used) nor an #extension for #include. HLSL is compiled with RELIEF_HLSL defined.
/// Bindings are unique within the stage. A variable without an explicit location gets its semantic's location from
/// relief/semantics.h. Results are cached on disk by content hash. Throws an Error with the source file and line.
CompiledShader compile_shader(const ShaderSource& source);

struct ShaderProgram {
    CompiledShader vertex;
    CompiledShader fragment;
};

/// Compiles both stages in parallel, and links the variables whose semantics have no fixed location. Throws if a
/// fragment input has no matching vertex output, or a vertex input has no matching mesh attribute.
ShaderProgram compile_program(const ShaderSource& vertex, const ShaderSource& fragment);

}  // namespace relief
