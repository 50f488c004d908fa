// Generates an export's text files from the Mustache templates in engines/.
#pragma once

#include "pipeline/export/textures.hpp"

namespace relief::exporting {

/// Contents by file name.
using FileContents = std::map<std::string, std::string>;

/// The inputs of template rendering.
struct TemplateContext {
    const MaterialSource& source;
    const ExportOptions& options;
    const ExportMaps& maps;
    const std::vector<TextureFile>& textures;
};

/// The prefix of every exported file name; empty for most engines.
std::string get_file_prefix(const MaterialSource& source, Engine engine);

/// Renders all of the engine's templates, except those whose names start with "_".
FileContents render_files(const TemplateContext& context);

/// Renders each texture's import settings, if the engine has them. `guid_seed` makes the GUIDs unique to this export.
FileContents render_sidecars(const TemplateContext& context, const std::string& guid_seed);

/// Renders the template `name`, with `extra_values` added to the standard ones.
std::string render_template(std::string_view name, const TemplateContext& context, const FileContents& extra_values);

}  // namespace relief::exporting
