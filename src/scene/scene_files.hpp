// TOML serialization of scenes and entities. Readers throw an Error with the file and line. They resolve the paths in a
// file, but do not open them.
#pragma once

#include "material/toml_writer.hpp"
#include "scene/scene.hpp"

namespace relief {

enum class FileKind { scene, entity, material, effect };

/// Decides by the file name (a.scene.toml, material.toml) and, failing that, by the top-level keys.
FileKind detect_file_kind(const TomlValue& file);

/// Returns the scene file in `directory` if it is an output directory of `relief city`.
std::optional<std::filesystem::path> find_city_scene(const std::filesystem::path& directory);

Scene read_scene(const TomlValue& file, const TomlFileLoader& load_file);
Entity read_entity(const TomlValue& table, const TomlFileLoader& load_file);

/// Serializes to TOML that round-trips. Paths are written relative to `directory`.
std::string to_toml(const Scene& scene, const std::filesystem::path& directory);
std::string to_toml(const Entity& entity, const std::filesystem::path& directory);

}  // namespace relief
