#include "apps/inspect/capture.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include <nlohmann/json.hpp>

#include "base/parallel.hpp"
#include "pipeline/page/page.hpp"

namespace relief {
const EmbeddedFiles& inspector_page();
}

namespace relief::inspect {
namespace {

using Json = nlohmann::ordered_json;

constexpr int json_format_version = 1;

/// Uses the shortest digits of the float, not those of its conversion to double. JSON has no non-finite numbers, so
/// they become the strings that JavaScript's Number() parses.
Json to_json_value(float number) {
    if (std::isfinite(number)) return Json::parse(std::format("{}", number));
    return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
}

Json to_json_value(glm::vec2 point) {
    return Json::array({to_json_value(point.x), to_json_value(point.y)});
}

Json to_json_value(const Param::Value& value) {
    if (const auto* string = std::get_if<std::string>(&value)) return *string;
    if (const auto* flag = std::get_if<bool>(&value)) return *flag;
    Json list = Json::array();
    for (const float number : std::get<std::vector<float>>(value)) list.push_back(to_json_value(number));
    return list.size() == 1 ? list[0] : list;
}

Json to_json_value(const PropertyList& properties) {
    Json object = Json::object();
    for (const Property& property : properties) object[property.name] = to_json_value(property.value);
    return object;
}

template <typename Item, typename Convert>
Json to_json_array(const std::vector<Item>& items, const Convert& convert) {
    Json list = Json::array();
    for (const Item& item : items) list.push_back(convert(item));
    return list;
}

Json draw_to_json(const DrawReport& draw) {
    return {{"mesh", draw.mesh},
            {"material", draw.material},
            {"ms", draw.milliseconds},
            {"triangles", draw.triangle_count},
            {"instances", draw.instance_count},
            {"state", to_json_value(draw.state)}};
}

Json pass_to_json(const PassReport& pass) {
    return {{"name", pass.name},
            {"ms", pass.milliseconds},
            {"targets", to_json_value(pass.targets)},
            {"draws", to_json_array(pass.draws, draw_to_json)}};
}

Json series_to_json(const Series& series) {
    const auto path_to_json = [](const auto& path) {
        return to_json_array(path, [](glm::vec2 point) { return to_json_value(point); });
    };
    return {{"name", series.name},
            {"form", to_string(series.style)},
            {"color", std::format("#{:06x}", series.color)},
            {"weight", series.weight},
            {"paths", to_json_array(series.paths, path_to_json)}};
}

Json pixel_draw_to_json(const PixelDraw& event) {
    Json json = draw_to_json(event.draw);
    json.erase("ms");
    json["output"] = to_json_value(event.output);
    json["debug"] = to_json_array(event.debug, [](const Property& item) {
        return Json{{"at", item.name}, {"value", to_json_value(item.value)}};
    });
    json["parameters"] = to_json_value(event.parameters);
    if (!event.ray) return json;
    json["ray"] = to_json_value(event.ray->properties);
    json["plot"] = {{"caption", event.ray->caption},
                    {"low", to_json_value(event.ray->min)},
                    {"high", to_json_value(event.ray->max)},
                    {"series", to_json_array(event.ray->series, series_to_json)}};
    return json;
}

Json pixel_to_json(const PixelReport& report) {
    return {{"x", report.pixel.x}, {"y", report.pixel.y}, {"draws", to_json_array(report.draws, pixel_draw_to_json)}};
}

Json texture_to_json(const TextureReport& entry, TexelReader& reader) {
    const gpu::TextureOptions& options = entry.texture.get_options();
    return {{"name", entry.name},
            {"source", options.name},
            {"is_target", entry.is_target},
            {"description", describe_texture(options)},
            {"width", options.width},
            {"height", options.height},
            {"format", get_texture_format(options).name},
            {"channels", get_texture_format(options).channel_count},
            {"mips", options.level_count},
            {"samples", options.sample_count},
            {"layers", options.layer_count},
            {"range", to_json_value(reader.compute_range({entry.texture}, -1))}};
}

/// Returns the first mip level of each texture to embed in the page, so that the total is at most `budget_bytes`.
std::vector<int> select_first_levels(const std::vector<TextureReport>& textures, std::size_t budget_bytes) {
    std::vector<int> first_levels(textures.size());
    const auto get_level_bytes = [&](std::size_t i, int level) -> std::size_t {
        const gpu::TextureOptions& options = textures[i].texture.get_options();
        if (level >= options.level_count) return 0;
        const glm::ivec2 size = Subresource{textures[i].texture, level}.size();
        const TextureFormat format = get_texture_format(options);
        return ImageInfo{size.x, 1, format.channel_count, format.component_type}.row_bytes() * size.y *
               options.layer_count;
    };
    std::size_t total = 0;
    for (std::size_t i = 0; i < textures.size(); ++i) {
        for (int level = 0; get_level_bytes(i, level) > 0; ++level) total += get_level_bytes(i, level);
    }
    // A render target has no smaller mip level to fall back to, so it is dropped later than a map of equal size.
    const auto get_drop_priority = [&](std::size_t i) {
        return get_level_bytes(i, first_levels[i]) * (textures[i].is_target ? 1 : 16);
    };
    while (total > budget_bytes) {
        std::size_t candidate = 0;
        for (std::size_t i = 1; i < textures.size(); ++i)
            candidate = get_drop_priority(i) > get_drop_priority(candidate) ? i : candidate;
        total -= get_level_bytes(candidate, first_levels[candidate]++);
    }
    return first_levels;
}

/// Splits each texel into groups of three bytes and returns one PNG data URI per group: a browser canvas reads back
/// losslessly only from opaque 8-bit images.
std::vector<std::string> encode_byte_planes(const Image& image) {
    const int texel_bytes = image.channels * get_component_size(image.component_type);
    std::vector<std::string> uris((texel_bytes + 2) / 3);
    parallel_each(static_cast<int>(uris.size()), [&](int i) {
        const int count = std::min(texel_bytes - 3 * i, 3);
        Image planes(image.width, image.height, count == 1 ? 1 : 3);
        parallel_ranges(image.height, [&](int begin, int end) {
            const std::uint8_t* source = image.row(begin) + 3 * i;
            std::uint8_t* const destination_end = planes.row(end);
            for (std::uint8_t* destination = planes.row(begin); destination != destination_end;
                 destination += planes.channels, source += texel_bytes) {
                for (int k = 0; k < count; ++k) destination[k] = source[k];
            }
        });
        uris[i] = make_data_uri(planes, ImageFormat::png);
    });
    return uris;
}

/// Emits one <script> element per subresource, so that the page parses only those that it displays. Of a multisampled
/// texture, only sample 0 is embedded.
std::vector<std::string> make_texel_elements(const FrameReport& report, const std::vector<int>& first_levels,
                                             TexelReader& reader, const Progress& progress) {
    std::vector<std::string> html;
    for (std::size_t i = 0; i < first_levels.size(); ++i) {
        progress.update("reading textures", static_cast<float>(i) / first_levels.size());
        const gpu::Texture& texture = report.textures[i].texture;
        for (int level = first_levels[i]; level < texture.get_options().level_count; ++level) {
            for (int index = 0; index < texture.get_options().layer_count; ++index) {
                const Image image = reader.read_image({texture, level, index});
                html.push_back(
                    std::format(R"(<script type="application/json" id="texels-{}-{}-{}">{{"bytes":{},"planes":[")", i,
                                level, index, get_component_size(image.component_type)));
                // A data URI contains no character that needs escaping in JSON or HTML.
                for (std::string& uri : encode_byte_planes(image)) {
                    html.push_back(std::move(uri));
                    html.emplace_back(R"(",")");
                }
                html.back() = "\"]}</script>\n";
            }
        }
    }
    return html;
}

/// Reports are shared, so the absolute paths in object names become relative to `base`.
void make_paths_relative(Json& node, const std::filesystem::path& base) {
    if (node.is_structured()) {
        for (Json& child : node) make_paths_relative(child, base);
    } else if (node.is_string()) {
        auto& text = node.get_ref<std::string&>();
        // A path starts the name or one of its words. Any text after it passes through as part of the file name.
        const std::size_t offset = (' ' + text).find(" /");
        if (offset == std::string::npos || text.substr(offset).starts_with("/ ")) return;
        const std::filesystem::path path = std::filesystem::path(text.substr(offset)).lexically_normal();
        text.replace(offset, std::string::npos, path.lexically_relative(base).generic_string());
    }
}

}  // namespace

Capture capture_frame(render::Renderer& renderer, const LoadedScene& loaded, const render::PreparedScene& scene,
                      const CaptureOptions& options) {
    render::FrameOptions frame_options = options.frame;
    frame_options.time_draws = true;
    Capture capture;
    for (const glm::ivec2 pixel : options.pixels)
        capture.pixels.push_back(make_pixel_report(renderer, loaded, scene, frame_options, pixel));

    // Warm-up frame: a driver may defer pipeline compilation to the first draw, which would inflate that draw's time.
    renderer.render(scene, frame_options);
    render::Frame frame;
    renderer.render(scene, frame_options, &frame);
    const MemoryReport memory(renderer.get_device());
    const FrameReport report = make_frame_report(frame, scene);
    TexelReader reader(renderer.get_device());
    DisplayImage display_image;
    reader.visualize(frame, frame_options.show, display_image);
    const std::vector<int> first_levels = select_first_levels(report.textures, options.texture_budget_bytes);
    for (const int level : first_levels) capture.omitted_level_count += level;
    std::vector<std::string> body = make_texel_elements(report, first_levels, reader, options.progress);
    const Json textures =
        to_json_array(report.textures, [&](const TextureReport& item) { return texture_to_json(item, reader); });
    capture.milliseconds = report.milliseconds;
    capture.nans = display_image.nans;
    if (capture.pixels.empty()) {
        const glm::ivec2 pixel = display_image.nans.count > 0
                                     ? display_image.nans.first
                                     : glm::ivec2(frame_options.width, frame_options.height) / 2;
        capture.pixels = {make_pixel_report(renderer, loaded, scene, frame_options, pixel)};
    }

    const auto object_to_json = [](const gpu::LiveObject& item) {
        return Json{{"kind", item.kind}, {"name", item.name}, {"bytes", item.byte_count}};
    };
    Json json{{"format", json_format_version},
              {"input", options.title},
              {"device", renderer.get_device().get_info().name},
              {"width", frame_options.width},
              {"height", frame_options.height},
              {"show", to_string(frame_options.show)},
              {"frame_ms", report.milliseconds},
              {"nan_pixels", display_image.nans.count},
              {"pixels", to_json_array(capture.pixels, pixel_to_json)},
              {"passes", to_json_array(report.passes, pass_to_json)},
              {"textures", textures},
              {"depth_buffer", report.depth_buffer_index},
              {"memory_bytes", memory.bytes},
              {"objects", to_json_array(memory.objects, object_to_json)}};
    const std::filesystem::path input = std::filesystem::absolute(options.title).lexically_normal();
    make_paths_relative(json, (input.has_filename() ? input : input.parent_path()).parent_path());
    const std::string title = json["input"];
    capture.json = json.dump(1, '\t', false, Json::error_handler_t::replace) + '\n';

    // Embedded as a string, because converting to nlohmann::json would sort the keys.
    const std::string frame_text = to_inline_json(json.dump(-1, ' ', false, Json::error_handler_t::replace));
    const EmbeddedFiles& files = inspector_page();
    const std::string header_html = fill_template(
        files.at("body.html"), {{"title", title},
                                {"image", make_data_uri(reader.read_output(display_image.image), ImageFormat::png)},
                                {"frame", frame_text}});
    body.insert(body.begin(), header_html);
    capture.page = to_html({title + " · Relief inspector", std::move(body), files.at("page.css"), files.at("page.js")});
    return capture;
}

}  // namespace relief::inspect
