#include "apps/demo/starter.hpp"

#include "base/embedded.hpp"
#include "base/files.hpp"
#include "material/toml_writer.hpp"
#include "relief/error.hpp"

namespace relief {
namespace fs = std::filesystem;

/// The embedded contents of examples/starter.
const EmbeddedFiles& starter_files();

std::vector<fs::path> write_starter_effect(const fs::path& stem, StarterLanguage language) {
    const std::string name = stem.filename().string();
    if (name.empty() || name.starts_with('.') || name.contains('\\')) {
        throw Error(stem, "is not a valid effect name; use a name such as toon, or effects/toon");
    }
    const std::string shader = language == StarterLanguage::hlsl ? ".hlsl" : ".frag";
    const std::map<std::string, std::string> extension_map{
        {".hlsl", shader}, {".effect.toml", ".effect.toml"}, {".material.toml", ".material.toml"}};
    StagedFiles staged;
    std::vector<fs::path> files;
    for (const std::string extension : {shader.c_str(), ".effect.toml", ".material.toml", ".scene.toml"}) {
        std::string text(starter_files().at("starter" + extension));
        for (const auto& [old_extension, new_extension] : extension_map) {
            const std::string old_reference = to_toml("starter" + old_extension);
            const std::string new_reference = to_toml(name + new_extension);
            for (std::size_t offset = text.find(old_reference); offset != std::string::npos;
                 offset = text.find(old_reference, offset + new_reference.size())) {
                text.replace(offset, old_reference.size(), new_reference);
            }
        }
        const fs::path& file = files.emplace_back(fs::path(stem) += extension);
        if (std::error_code error_code; fs::exists(fs::symlink_status(file, error_code)))
            throw Error(file, "already exists; choose another name");
        staged.write(file, text);
    }
    staged.commit();
    return files;
}

}  // namespace relief
