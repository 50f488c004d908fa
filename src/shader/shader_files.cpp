#include "shader/shader_files.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/paths.hpp"
#include "pipeline/shader_sources/shader_sources.hpp"
#include "relief/error.hpp"

namespace relief {
namespace fs = std::filesystem;

ShaderText read_shader_text(const ShaderSource& source, const fs::path& file, bool embedded) {
    const auto make_shader_text = [&](std::string_view text) {
        return ShaderText{file, embedded, hash_bytes(text), std::string(text)};
    };
    std::error_code error_code;
    if (!embedded && fs::is_regular_file(file, error_code)) return make_shader_text(read_file(file));
    for (const EmbeddedFiles* library : {source.library, &built_in_shaders()}) {
        if (!embedded || library == nullptr) continue;
        if (const auto entry = library->find(file.generic_string()); entry != library->end()) {
            return make_shader_text(entry->second);
        }
    }
    return {file, embedded};
}

ShaderFiles::ShaderFiles(const ShaderSource& source) : source_(source) {
    if (!load_file(source.file, source.embedded)) throw Error(source.file, "cannot read: No such file");
}

std::optional<std::size_t> ShaderFiles::load_file(const fs::path& file, bool embedded) {
    auto existing = std::ranges::find_if(files_, [&](const ShaderText& text) {
        std::error_code error_code;
        return text.embedded == embedded &&
               (text.file == file || (!embedded && fs::equivalent(text.file, file, error_code)));
    });
    if (existing == files_.end()) existing = files_.insert(existing, read_shader_text(source_, file, embedded));
    if (existing->hash.empty()) return std::nullopt;
    return existing - files_.begin();
}

std::optional<std::size_t> ShaderFiles::resolve_include(std::string_view name, std::size_t includer_index) {
    const fs::path directory = files_[includer_index].file.parent_path();
    std::string normalized_name(name);
    std::ranges::replace(normalized_name, '\\', '/');
    if (files_[includer_index].embedded) {
        if (const auto sibling_index = load_file((directory / normalized_name).lexically_normal(), true))
            return sibling_index;
    } else {
        if (const auto sibling_index = load_file(resolve_path(directory, name), false)) return sibling_index;
        if (const auto root_sibling_index = load_file(resolve_path(source_.file.parent_path(), name), false))
            return root_sibling_index;
    }
    return load_file(normalized_name, true);
}

}  // namespace relief
