// Generates self-contained HTML pages, and escapes user-supplied text in them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "relief/image.hpp"

namespace relief {

/// Fills a Mustache template. {{name}} is escaped for HTML text and quoted attributes; {{{name}}} is not escaped.
std::string fill_template(std::string_view text, const nlohmann::json& values);

std::string make_data_uri(std::string_view media_type, std::string_view bytes);

/// Encodes `image` for the src attribute of an <img>. `format` must be PNG or JPEG.
std::string make_data_uri(const Image& image, ImageFormat format);

/// Serializes `value` with '<' escaped, so that it cannot close the enclosing <script type="application/json">.
std::string to_inline_json(const nlohmann::json& value);

struct Page {
    std::string title;              ///< plain text
    std::vector<std::string> body;  ///< HTML fragments, concatenated in order
    std::string_view style;         ///< appended to files/page.css, which styles colors, fonts, tables and controls
    std::string_view script;        ///< source of a JavaScript module
};

/// Returns the complete document. Its Content Security Policy blocks all external resources.
std::string to_html(const Page& page);

}  // namespace relief
