// Escaping of user-supplied text for each type of generated file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace relief::exporting {

/// Returns valid UTF-8 without control characters, which the escaping functions below require.
std::string sanitize_text(std::string_view text);

/// Includes the enclosing quotes. Ogre scripts cannot escape a backslash reliably, so it is replaced by a slash.
std::string quote_for_ogre(std::string_view text);

std::string escape_markdown(std::string_view text);

/// Keeps only ASCII letters, digits and underscores. If that changes `text`, a hash is appended to avoid collisions.
std::string make_identifier(std::string_view text);

std::vector<std::string_view> split(std::string_view text, char separator);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

}  // namespace relief::exporting
