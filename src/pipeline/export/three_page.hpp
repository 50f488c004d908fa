#pragma once

#include "pipeline/export/templates.hpp"

namespace relief::exporting {

/// A self-contained HTML preview of a three.js export; nullopt if this build does not embed three.js.
std::optional<std::string> make_three_preview(const TemplateContext& context, const Progress& progress);

}  // namespace relief::exporting
