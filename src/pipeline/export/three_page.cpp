#include "pipeline/export/three_page.hpp"

#include <algorithm>
#include <format>

#include "pipeline/export/quoting.hpp"
#include "pipeline/export/shader_text.hpp"
#include "pipeline/page/page.hpp"

namespace relief {

/// The files that fetch_three.cmake extracted from the npm package; empty if the fetch failed.
const EmbeddedFiles& three_js_files();

}  // namespace relief

namespace relief::exporting {
namespace {

/// With 4096-texel maps, the page would be 200 MB.
constexpr int max_preview_size = 2048;

std::string get_media_type(const std::string& file) {
    return std::format("image/{}", file.ends_with(".jpg") ? "jpeg" : file.substr(file.rfind('.') + 1));
}

std::string build_page(const TemplateContext& context) {
    FileContents modules = render_files(context);
    modules.erase("README.md");
    modules["preview.js"] = engine_templates().at("three/_preview.js");
    for (const auto& [name, text] : three_js_files()) {
        if (name.ends_with(".js")) modules[std::string(name)] = text;
    }

    std::string page = render_template("three/_index.html.mustache", context,
                                       {{"licence", std::string(three_js_files().at("LICENSE"))}});
    page += R"(<script type="importmap">{"imports": {)";
    const auto embed = [&](const std::string& name, std::string_view type, std::string_view bytes) {
        page.append("\n\"" + name + "\": \"").append(make_data_uri(type, bytes)).append("\",");
    };
    // A module in a data URL has no base URL, so its relative imports and URLs become import map entries.
    std::string& material = modules["material.js"];
    for (const TextureFile& texture : context.textures) {
        const std::string& file = texture.memory.file;
        material = replace_all(material, std::format("new URL('./{}', import.meta.url).href", file),
                               std::format("import.meta.resolve('embedded/{}')", file));
        embed("embedded/" + file, get_media_type(file), texture.bytes);
    }
    for (const auto& [name, text] : modules) {
        embed(name == "three.module.js" ? "three" : "embedded/" + name, "text/javascript",
              replace_all(text, " from './", " from 'embedded/"));
    }
    page.pop_back();
    page += "}}</script>\n<script type=\"module\">import 'embedded/preview.js';</script>\n";
    return page;
}

}  // namespace

std::optional<std::string> make_three_preview(const TemplateContext& context, const Progress& progress) {
    if (three_js_files().empty()) return std::nullopt;
    const auto fits_preview = [](const TextureFile& file) {
        return std::max(file.memory.width, file.memory.height) <= max_preview_size;
    };
    if (std::ranges::all_of(context.textures, fits_preview)) return build_page(context);
    const ExportMaps downsampled =
        resize_maps(context.maps, [](ImageInfo size) { return fit_extent(size, max_preview_size); });
    return build_page({context.source, context.options, downsampled,
                       encode_textures(downsampled, get_target(Engine::three), progress)});
}

}  // namespace relief::exporting
