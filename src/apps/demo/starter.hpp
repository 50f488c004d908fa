#pragma once

#include <filesystem>
#include <vector>

namespace relief {

enum class StarterLanguage { hlsl, glsl };

/// Writes a lit shader and its effect, material and scene files, each named `stem` plus an extension. Returns their
/// paths, with the scene last. Throws, and writes nothing, if any of them already exists.
std::vector<std::filesystem::path> write_starter_effect(const std::filesystem::path& stem, StarterLanguage language);

}  // namespace relief
