// Include resolution and dependency tracking for one compilation.
#pragma once

#include "shader/shader_compiler.hpp"

namespace relief {

struct ShaderText {
    std::filesystem::path file;
    bool embedded = false;
    std::string hash;  ///< content hash; empty if the file does not exist
    std::string text;
};

/// `text` and `hash` are empty if the file does not exist.
ShaderText read_shader_text(const ShaderSource& source, const std::filesystem::path& file, bool embedded);

class ShaderFiles {
public:
    /// Reads the main file, which has index 0.
    explicit ShaderFiles(const ShaderSource& source);

    /// Resolves `#include name` in the file with index `includer_index`. Returns its index, or nullopt if not found.
    std::optional<std::size_t> resolve_include(std::string_view name, std::size_t includer_index);

    [[nodiscard]] const std::vector<ShaderText>& get_files() const { return files_; }

private:
    std::optional<std::size_t> load_file(const std::filesystem::path& file, bool embedded);

    const ShaderSource& source_;
    std::vector<ShaderText> files_;
};

}  // namespace relief
