#include "shader/shader_compiler.hpp"

#include <algorithm>
#include <cstring>
#include <format>
#include <set>

#include "base/archive.hpp"
#include "base/cache.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "relief/error.hpp"
#include "shader/shader_front_end.hpp"
#include "shader/shader_interface.hpp"

namespace relief {
namespace fs = std::filesystem;

void fields(auto& archive, BlockMember& value) {
    archive(value.name, value.type, value.offset, value.component_count, value.component_stride, value.vector_count,
            value.vector_stride, value.element_count, value.element_stride, value.semantic, value.default_value);
}
void fields(auto& archive, ShaderResource& value) {
    archive(value.name, value.kind, value.set, value.binding, value.count, value.size, value.members,
            value.texture_type, value.is_depth, value.sampler_overrides, value.alias);
}
void fields(auto& archive, StageVariable& value) {
    archive(value.semantic, value.name, value.location, value.location_count, value.has_explicit_location,
            value.component_count, value.type);
}
void fields(auto& archive, CompiledShader& value) {
    archive(value.name, value.stage, value.spirv, value.resources, value.push_constant_size, value.inputs,
            value.outputs, value.dependencies);
}
void fields(auto& archive, ShaderText& value) {
    archive(value.file, value.embedded, value.hash);
}

namespace {

/// Increment it whenever the same source would compile to a different CompiledShader.
constexpr int cache_version = 4;

enum class Language { glsl, hlsl, spirv };

Language detect_language(const fs::path& file) {
    const std::string extension = to_lower(file.extension().string());
    if (std::set<std::string>{".hlsl", ".hlsli", ".fx", ".vsh", ".psh"}.contains(extension)) return Language::hlsl;
    return extension == ".spv" ? Language::spirv : Language::glsl;
}

TranslatedShader read_spirv(const ShaderSource& source, const std::string& bytes) {
    std::vector<std::uint32_t> words(bytes.size() / 4);
    if (!words.empty()) std::memcpy(words.data(), bytes.data(), words.size() * 4);
    if (words.empty() || words[0] != SpvMagicNumber)
        throw Error(source.file, "not a SPIR-V module: invalid magic number");
    if (const auto error = validate_spirv(words)) throw Error(source.file, "SPIR-V validation failed: " + *error);
    SpirvModule module(words);
    constexpr std::array models{SpvExecutionModelVertex, SpvExecutionModelFragment, SpvExecutionModelGLCompute};
    if (!module.select_entry_point(models[static_cast<int>(source.stage)], source.entry_point)) {
        throw Error(source.file, std::format("no entry point '{}' for this shader stage", source.entry_point));
    }
    return {module.to_words()};
}

/// Resolves collisions: HLSL registers b0, t0 and s0 all map to binding 0, as do GLSL resources without a binding.
std::vector<ShaderResource> assign_unique_bindings(SpirvModule& module,
                                                   std::vector<Reflected<ShaderResource>> resources) {
    std::set<std::pair<std::uint32_t, std::uint32_t>> used_bindings;
    for (Reflected<ShaderResource>& resource : resources) {
        while (!used_bindings.emplace(resource.set, resource.binding).second) ++resource.binding;
        module.decorate(resource.id, SpvDecorationDescriptorSet, resource.set);
        module.decorate(resource.id, SpvDecorationBinding, resource.binding);
    }
    return {resources.begin(), resources.end()};
}

void apply_source_metadata(ShaderResource& resource, const TranslatedShader& translated) {
    for (BlockMember& member : resource.members) {
        const auto default_value = translated.defaults.find(member.name);
        if (default_value != translated.defaults.end()) member.default_value = default_value->second;
    }
    if (const auto state = translated.sampler_states.find(resource.name); state != translated.sampler_states.end()) {
        resource.sampler_overrides = state->second.overrides;
        if (!state->second.texture.empty()) resource.alias = state->second.texture;
    }
}

CompiledShader compile_uncached(const ShaderSource& source, ShaderFiles& files) {
    const Language language = detect_language(source.file);
    const TranslatedShader translated = language == Language::glsl   ? translate_glsl(source, files)
                                        : language == Language::hlsl ? translate_hlsl(source, files)
                                                                     : read_spirv(source, files.get_files()[0].text);
    CompiledShader shader{.name = source.file.string(), .stage = source.stage};
    // Reflect resources before legalization removes the unused ones, because a material may still set them.
    SpirvModule module(translated.spirv);
    ShaderReflection reflection(translated.spirv, source.file);
    shader.resources = assign_unique_bindings(module, reflection.get_resources());
    shader.push_constant_size = reflection.get_push_constant_size();
    if (language == Language::hlsl) {
        module = SpirvModule(legalize_spirv(module.to_words()));
        reflection = ShaderReflection(module.to_words(), source.file);
    }
    assign_locations(module, reflection, shader);
    std::map<std::string, std::string> sampled_textures = reflection.get_sampled_textures();
    for (ShaderResource& resource : shader.resources) {
        if (resource.kind == ResourceKind::sampler) resource.alias = sampled_textures[resource.name];
        apply_source_metadata(resource, translated);
    }
    module.strip_semantics();
    shader.spirv = module.to_words();
    // A driver may crash on an invalid module. The built-in shaders are validated by the tests.
    if (const auto error = source.embedded ? std::nullopt : validate_spirv(shader.spirv)) {
        throw Error(source.file, "the compiled shader is not valid for Vulkan: " + *error);
    }
    for (const ShaderText& file : files.get_files()) {
        if (!file.embedded && !file.hash.empty()) shader.dependencies.push_back(file.file);
    }
    return shader;
}

}  // namespace

CompiledShader compile_shader(const ShaderSource& source) {
    ShaderFiles files(source);
    std::string key = serialize(cache_version, source.file, source.embedded, source.stage, source.entry_point,
                                files.get_files()[0].hash);
    for (const auto& [name, value] : source.defines) key += serialize(name, value);

    // Includes are known only after compilation, so the cache entry stores their paths and content hashes.
    if (const std::optional<std::string> cache_entry = read_cache_entry("shader" + key)) {
        std::vector<ShaderText> included;
        CompiledShader shader;
        deserialize(*cache_entry, included, shader);
        const auto is_unchanged = [&](const ShaderText& cached_file) {
            return read_shader_text(source, cached_file.file, cached_file.embedded).hash == cached_file.hash;
        };
        if (std::ranges::all_of(included, is_unchanged)) return shader;
    }
    CompiledShader shader = compile_uncached(source, files);
    write_cache_entry("shader" + key, serialize(files.get_files(), shader));
    return shader;
}

ShaderProgram compile_program(const ShaderSource& vertex, const ShaderSource& fragment) {
    ShaderProgram program;
    parallel_invoke(
        {[&] { program.vertex = compile_shader(vertex); }, [&] { program.fragment = compile_shader(fragment); }});
    link_stages(program, vertex.embedded);
    return program;
}

}  // namespace relief
