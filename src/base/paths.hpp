#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace relief {

/// Resolves `input` against `directory` with Windows semantics: backslashes are separators, and a component with no
/// exact match is matched case-insensitively. Throws if that match is ambiguous. The result may not exist.
std::filesystem::path resolve_path(const std::filesystem::path& directory, std::string_view input);

/// Lexically tests whether `path` is `directory` or a descendant of it. Both must be absolute.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& directory);

/// Returns the first of `stem` + `suffix`, `stem` + "-2" + `suffix`, and so on, that does not exist or is replaceable.
std::filesystem::path make_unused_path(const std::filesystem::path& stem, const std::string& suffix,
                                       const std::function<bool(const std::filesystem::path&)>& is_replaceable = {});

}  // namespace relief
