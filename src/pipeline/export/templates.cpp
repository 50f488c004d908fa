#include "pipeline/export/templates.hpp"

#include <format>

#include <nlohmann/json.hpp>

#include "base/hash.hpp"
#include "pipeline/export/quoting.hpp"
#include "pipeline/export/shader_text.hpp"
#include "pipeline/page/page.hpp"

namespace relief::exporting {
namespace {
using nlohmann::json;

constexpr std::string_view template_extension = ".mustache";

/// Formats a float literal for shaders: always with a decimal point, never with an exponent.
std::string format_float_literal(float value) {
    std::string text = std::format("{:.6f}", value);
    while (text.ends_with('0') && !text.ends_with(".0")) text.pop_back();
    return text;
}

/// Sets `name` for sections such as {{#name}}, and `name`_text to "true" or "false".
void set_flag(json& values, const std::string& name, bool flag) {
    values[name] = flag;
    values[name + "_text"] = flag ? "true" : "false";
}

void set_edge(json& values, const std::string& axis, WrapMode wrap_mode, WrapMode surface_edge) {
    constexpr auto macros = std::to_array({"RELIEF_WRAP", "RELIEF_CLAMP", "RELIEF_CLIP"});
    values["edge_" + axis] = to_string(surface_edge);
    values["macro_" + axis] = macros.at(static_cast<int>(surface_edge));
    values["number_" + axis] = static_cast<int>(surface_edge);
    values["address_" + axis] = to_string(wrap_mode);
    set_flag(values, "wraps_" + axis, wrap_mode == WrapMode::wrap);
}

void set_texture(json& values, const TextureFile& texture) {
    values["role"] = texture.slot;
    values["file"] = texture.memory.file;
    set_flag(values, "is_exact", texture.is_exact);
    set_flag(values, "is_cone", texture.slot.starts_with("cone"));
    set_flag(values, "is_normal", texture.slot == "normal");
    set_flag(values, "is_color", texture.slot == "color" || texture.slot == "emission");
}

json make_template_values(const TemplateContext& context) {
    const auto& [source, options, maps, textures] = context;
    const std::string name = sanitize_text(source.name.generic_string());
    json values;
    values["json_name"] = to_inline_json(name);
    values["ogre_name"] = quote_for_ogre(name);
    values["name"] = name;
    values["markdown_name"] = escape_markdown(name);
    values["identifier"] = make_identifier(source.name.generic_string());
    values["prefix"] = get_file_prefix(source, options.engine);

    const float max_dimension = std::max(maps.heights.width, maps.heights.height);
    values["depth"] = format_float_literal(maps.depth);
    values["width"] = maps.heights.width;
    values["height"] = maps.heights.height;
    values["shape_u"] = format_float_literal(maps.heights.width / max_dimension);
    values["shape_v"] = format_float_literal(maps.heights.height / max_dimension);

    set_edge(values, "u", maps.edge.u, maps.surface_edge.u);
    set_edge(values, "v", maps.edge.v, maps.surface_edge.v);
    values["repeat"] = maps.edge == WrapMode::clamp ? "repeat_disable" : "repeat_enable";
    if (maps.edge.u != maps.edge.v) values["clamped_axis"] = maps.edge.u == WrapMode::clamp ? "x" : "y";
    set_flag(values, "clips", maps.surface_edge.contains(WrapMode::clip));
    set_flag(values, "cutout", maps.color.image.channels == 4);
    set_flag(values, "self_shadows", options.self_shadows);
    set_flag(values, "true_depth", options.true_depth);

    json list;
    for (const TextureFile& texture : textures) {
        values[texture.slot] = texture.memory.file;
        json item{{"index", list.size()}};
        set_texture(item, texture);
        list.push_back(item);
    }
    values["textures"] = list;
    values["tracer"] = generate_tracer_source(options.engine);
    return values;
}

/// The Mustache specification removes the line of a standalone section tag, but the library leaves it blank.
std::string remove_standalone_tag_lines(std::string_view text) {
    std::string result;
    for (const std::string_view line : split(text, '\n')) {
        const std::string_view tag = line.substr(std::min(line.find_first_not_of(' '), line.size()));
        const bool is_standalone =
            tag.starts_with("{{") && tag.find_first_of("#^/") == 2 && tag.find("}}") == tag.size() - 2;
        result += is_standalone ? std::string(tag) : std::string(line) + '\n';
    }
    return result;
}

std::string render_embedded_template(std::string_view name, const json& values) {
    return fill_template(remove_standalone_tag_lines(engine_templates().at(name)), values);
}

}  // namespace

std::string get_file_prefix(const MaterialSource& source, Engine engine) {
    return get_target(engine).has_global_names ? make_identifier(source.name.generic_string()) + "_" : "";
}

FileContents render_files(const TemplateContext& context) {
    const json values = make_template_values(context);
    const std::string directory = std::format("{}/", to_string(context.options.engine));
    const std::string prefix = get_file_prefix(context.source, context.options.engine);
    FileContents files;
    for (const auto& [path, text] : engine_templates()) {
        if (!path.starts_with(directory) || path.starts_with(directory + "_")) continue;
        std::string_view name = path.substr(directory.size());
        const bool is_template = name.ends_with(template_extension);
        if (is_template) name.remove_suffix(template_extension.size());
        files[prefix + std::string(name)] = is_template ? render_embedded_template(path, values) : std::string(text);
    }
    return files;
}

FileContents render_sidecars(const TemplateContext& context, const std::string& guid_seed) {
    const Engine engine = context.options.engine;
    const std::string_view extension = get_target(engine).sidecar_extension;
    FileContents files;
    json values = make_template_values(context);
    for (const TextureFile& texture : context.textures) {
        const std::string& file = texture.memory.file;
        if (extension.empty() || supports_mipmaps(get_image_format(file))) continue;
        set_texture(values, texture);
        values["guid"] = hash_bytes(std::format("{}/{}/{}", guid_seed, context.source.name.generic_string(), file));
        files[file + std::string(extension)] =
            render_embedded_template(std::format("{}/_sidecar.mustache", to_string(engine)), values);
    }
    return files;
}

std::string render_template(std::string_view name, const TemplateContext& context, const FileContents& extra_values) {
    json values = make_template_values(context);
    for (const auto& [key, value] : extra_values) values[key] = value;
    return render_embedded_template(name, values);
}

}  // namespace relief::exporting
