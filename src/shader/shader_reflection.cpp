#include "shader/shader_reflection.hpp"

#include <algorithm>
#include <format>
#include <locale>
#include <span>

#include <spirv_cross_c.h>

#include "relief/error.hpp"

namespace relief {
namespace {

/// Direct3D's limit, and that of most Vulkan devices.
constexpr std::uint32_t max_block_bytes = 64 << 10;
/// Vulkan's guaranteed minimum for maxPerStageDescriptorSampledImages.
constexpr std::uint32_t max_array_textures = 16;

std::span<const spvc_reflected_resource> get_resource_list(spvc_resources resources, spvc_resource_type type) {
    const spvc_reflected_resource* list = nullptr;
    std::size_t count = 0;
    spvc_resources_get_resource_list_for_type(resources, type, &list, &count);
    return {list, count};
}

ScalarType get_scalar_type(spvc_type type) {
    const spvc_basetype base = spvc_type_get_basetype(type);
    if (base == SPVC_BASETYPE_INT32) return ScalarType::int32;
    return base == SPVC_BASETYPE_UINT32 ? ScalarType::uint32 : ScalarType::float32;
}

/// ShaderReflection rethrows it as an Error with the file name.
class ReflectionError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

void check_block_size(std::size_t byte_count) {
    if (byte_count > max_block_bytes)
        throw ReflectionError(std::format("uniform block size exceeds the maximum of {} KiB", max_block_bytes >> 10));
}

/// The element count of the innermost `dimensions` of an array. Saturates at max_block_bytes to prevent overflow.
std::uint32_t get_element_count(spvc_compiler compiler, spvc_type type, unsigned dimensions = ~0U) {
    std::uint64_t count = 1;
    for (unsigned i = 0; i < std::min(dimensions, spvc_type_get_num_array_dimensions(type)); ++i) {
        std::uint32_t size = spvc_type_get_array_dimension(type, i);
        if (!spvc_type_array_dimension_is_literal(type, i)) {
            spvc_constant constant = spvc_compiler_get_constant_handle(compiler, size);
            if (constant == nullptr)
                throw ReflectionError("array size is a specialization constant expression; use a macro");
            size = spvc_constant_get_scalar_u32(constant, 0, 0);
        }
        count = std::min<std::uint64_t>(count * size, max_block_bytes);
    }
    return count;
}

TextureType get_texture_type(spvc_type type) {
    const bool arrayed = spvc_type_get_image_arrayed(type);
    const SpvDim dimension = spvc_type_get_image_dimension(type);
    if (dimension == SpvDimCube) return arrayed ? TextureType::cube_array : TextureType::cube;
    if (dimension == SpvDim3D) return TextureType::texture_3d;
    return arrayed ? TextureType::texture_2d_array : TextureType::texture_2d;
}

void add_members(spvc_compiler compiler, spvc_type_id id, const std::string& prefix, std::uint32_t offset,
                 std::vector<BlockMember>& members) {
    spvc_type block = spvc_compiler_get_type_handle(compiler, id);
    for (unsigned i = 0; i < spvc_type_get_num_member_types(block); ++i) {
        spvc_type type = spvc_compiler_get_type_handle(compiler, spvc_type_get_member_type(block, i));
        const bool is_array = spvc_type_get_num_array_dimensions(type) > 0;
        BlockMember member{
            .name = prefix + spvc_compiler_get_member_name(compiler, id, i),
            .type = get_scalar_type(type),
            .offset = offset + spvc_compiler_get_member_decoration(compiler, id, i, SpvDecorationOffset),
            .component_count = spvc_type_get_vector_size(type),
            .vector_count = spvc_type_get_columns(type),
            .vector_stride = spvc_compiler_get_member_decoration(compiler, id, i, SpvDecorationMatrixStride),
            .element_count = get_element_count(compiler, type),
            .semantic =
                to_upper_case(spvc_compiler_get_member_decoration_string(compiler, id, i, SpvDecorationUserSemantic))};
        // The declared size in bytes may have overflowed, so the member count is checked too.
        check_block_size(sizeof(float) * (members.size() + member.element_count));
        if (member.vector_count > 1)
            spvc_compiler_type_struct_member_matrix_stride(compiler, block, i, &member.vector_stride);
        if (is_array && member.element_count > 0) {
            spvc_compiler_type_struct_member_array_stride(compiler, block, i, &member.element_stride);
            // SPIRV-Cross returns the stride of the outermost dimension.
            const unsigned outermost = spvc_type_get_num_array_dimensions(type) - 1;
            member.element_stride /= get_element_count(compiler, type, outermost);
        }
        if (spvc_compiler_has_member_decoration(compiler, id, i, SpvDecorationRowMajor) && member.vector_count > 1) {
            std::swap(member.component_stride, member.vector_stride);
        }
        if (spvc_type_get_basetype(type) != SPVC_BASETYPE_STRUCT) {
            members.push_back(std::move(member));
            continue;
        }
        for (std::uint32_t element = 0; element < member.element_count; ++element) {
            add_members(compiler, spvc_type_get_base_type_id(type),
                        is_array ? std::format("{}[{}].", member.name, element) : member.name + ".",
                        member.offset + element * member.element_stride, members);
        }
    }
}

std::size_t get_block_size(spvc_compiler compiler, const spvc_reflected_resource& block) {
    std::size_t size = 0;
    spvc_compiler_get_declared_struct_size(compiler, spvc_compiler_get_type_handle(compiler, block.base_type_id),
                                           &size);
    return size;
}

std::uint32_t get_location_count(spvc_compiler compiler, spvc_type type) {
    std::uint32_t locations_per_element = spvc_type_get_num_member_types(type) == 0 ? spvc_type_get_columns(type) : 0;
    for (unsigned i = 0; i < spvc_type_get_num_member_types(type); ++i) {
        locations_per_element +=
            get_location_count(compiler, spvc_compiler_get_type_handle(compiler, spvc_type_get_member_type(type, i)));
    }
    return locations_per_element * get_element_count(compiler, type);
}

std::vector<Reflected<StageVariable>> reflect_variables(spvc_compiler compiler,
                                                        std::span<const spvc_reflected_resource> list,
                                                        const std::filesystem::path& file) try {
    std::vector<Reflected<StageVariable>> found;
    for (const spvc_reflected_resource& variable : list) {
        spvc_type type = spvc_compiler_get_type_handle(compiler, variable.type_id);
        found.push_back(
            {{.semantic = spvc_compiler_get_decoration_string(compiler, variable.id, SpvDecorationUserSemantic),
              .name = variable.name,
              .location = spvc_compiler_get_decoration(compiler, variable.id, SpvDecorationLocation),
              .location_count = get_location_count(compiler, type),
              .has_explicit_location = spvc_compiler_has_decoration(compiler, variable.id, SpvDecorationLocation) != 0,
              .component_count = spvc_type_get_vector_size(type),
              .type = get_scalar_type(type)},
             variable.id});
    }
    return found;
} catch (const ReflectionError& error) {
    throw Error(file, error.what());
}

}  // namespace

std::string to_upper_case(std::string_view text) {
    std::string result(text);
    for (char& character : result) character = std::toupper(character, std::locale::classic());
    return result;
}

ShaderReflection::ShaderReflection(const std::vector<std::uint32_t>& spirv, std::filesystem::path file)
    : file_(std::move(file)) {
    spvc_context context = nullptr;
    if (spvc_context_create(&context) != SPVC_SUCCESS) throw std::bad_alloc();
    context_.reset(context, spvc_context_destroy);
    spvc_parsed_ir parsed = nullptr;
    check_result(spvc_context_parse_spirv(context, spirv.data(), spirv.size(), &parsed));
    check_result(
        spvc_context_create_compiler(context, SPVC_BACKEND_NONE, parsed, SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler_));
    check_result(spvc_compiler_create_shader_resources(compiler_, &resources_));
}

void ShaderReflection::check_result(int result) const {
    if (result != SPVC_SUCCESS) throw Error(file_, spvc_context_get_last_error_string(context_.get()));
}

std::vector<Reflected<ShaderResource>> ShaderReflection::get_resources() const try {
    // In the order of ResourceKind.
    constexpr std::array kinds{SPVC_RESOURCE_TYPE_UNIFORM_BUFFER,    SPVC_RESOURCE_TYPE_STORAGE_BUFFER,
                               SPVC_RESOURCE_TYPE_SAMPLED_IMAGE,     SPVC_RESOURCE_TYPE_SEPARATE_IMAGE,
                               SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS, SPVC_RESOURCE_TYPE_STORAGE_IMAGE};
    std::vector<Reflected<ShaderResource>> found;
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
        for (const spvc_reflected_resource& declared : get_resource_list(resources_, kinds[kind])) {
            spvc_type type = spvc_compiler_get_type_handle(compiler_, declared.type_id);
            ShaderResource resource{
                .name = declared.name,
                .kind = static_cast<ResourceKind>(kind),
                .set = spvc_compiler_get_decoration(compiler_, declared.id, SpvDecorationDescriptorSet),
                .binding = spvc_compiler_get_decoration(compiler_, declared.id, SpvDecorationBinding),
                .count = get_element_count(compiler_, type)};
            if (resource.count == 0 || resource.count > max_array_textures)
                throw ReflectionError(
                    std::format("the array '{}' must have 1 to {} elements", resource.name, max_array_textures));
            if (resource.kind == ResourceKind::uniform_block) {
                add_members(compiler_, declared.base_type_id, "", 0, resource.members);
                check_block_size(get_block_size(compiler_, declared));
            }
            if (resource.kind == ResourceKind::uniform_block || resource.kind == ResourceKind::storage_block) {
                resource.size = get_block_size(compiler_, declared);
            } else if (resource.kind != ResourceKind::sampler) {
                resource.texture_type = get_texture_type(type);
                resource.is_depth = spvc_type_get_image_is_depth(type);
            }
            found.push_back({std::move(resource), declared.id});
        }
    }
    return found;
} catch (const ReflectionError& error) {
    throw Error(file_, error.what());
}

std::uint32_t ShaderReflection::get_push_constant_size() const {
    const auto blocks = get_resource_list(resources_, SPVC_RESOURCE_TYPE_PUSH_CONSTANT);
    return blocks.empty() ? 0 : get_block_size(compiler_, blocks[0]);
}

std::vector<Reflected<StageVariable>> ShaderReflection::get_inputs() const {
    return reflect_variables(compiler_, get_resource_list(resources_, SPVC_RESOURCE_TYPE_STAGE_INPUT), file_);
}

std::vector<Reflected<StageVariable>> ShaderReflection::get_outputs() const {
    return reflect_variables(compiler_, get_resource_list(resources_, SPVC_RESOURCE_TYPE_STAGE_OUTPUT), file_);
}

std::map<std::string, std::string> ShaderReflection::get_sampled_textures() const {
    if (get_resource_list(resources_, SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS).empty()) return {};
    spvc_variable_id dummy_sampler_id = 0;
    check_result(spvc_compiler_build_dummy_sampler_for_combined_images(compiler_, &dummy_sampler_id));
    check_result(spvc_compiler_build_combined_image_samplers(compiler_));
    const spvc_combined_image_sampler* pairs = nullptr;
    std::size_t count = 0;
    check_result(spvc_compiler_get_combined_image_samplers(compiler_, &pairs, &count));
    std::map<std::string, std::string> textures;
    for (const spvc_combined_image_sampler& pair : std::span(pairs, count)) {
        textures.emplace(spvc_compiler_get_name(compiler_, pair.sampler_id),
                         spvc_compiler_get_name(compiler_, pair.image_id));
    }
    return textures;
}

}  // namespace relief
