#include "pipeline/page/page.hpp"

#include <numeric>

#include <kainjow/mustache.hpp>
#include <nlohmann/json.hpp>

#include "base/embedded.hpp"
#include "image/codecs/jpeg.hpp"

namespace relief {

const EmbeddedFiles& page_files();

namespace {

namespace mustache = kainjow::mustache;

mustache::data to_mustache_data(const nlohmann::json& value) {
    if (value.is_object()) {
        mustache::data object;
        for (const auto& [name, member] : value.items()) object.set(name, to_mustache_data(member));
        return object;
    }
    if (value.is_array()) {
        mustache::data list(mustache::data::type::list);
        for (const nlohmann::json& element : value) list.push_back(to_mustache_data(element));
        return list;
    }
    if (value.is_boolean() || value.is_null()) return {value == true};
    return {value.is_string() ? value.get<std::string>() : value.dump()};
}

}  // namespace

std::string fill_template(std::string_view text, const nlohmann::json& values) {
    mustache::mustache parsed{std::string(text)};
    if (!parsed.is_valid()) throw std::logic_error("invalid Mustache template: " + parsed.error_message());
    return parsed.render(to_mustache_data(values));
}

std::string make_data_uri(std::string_view media_type, std::string_view bytes) {
    constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text = "data:" + std::string(media_type) + ";base64,";
    const std::size_t start = text.size();
    text.resize(start + (bytes.size() + 2) / 3 * 4, '=');
    char* destination = text.data() + start;
    const auto encode_group = [&](std::string_view group) {
        std::uint32_t bits = 0;
        for (std::size_t i = 0; i < group.size(); ++i) bits |= static_cast<std::uint8_t>(group[i]) << (16 - 8 * i);
        for (std::size_t i = 0; i <= group.size(); ++i) *destination++ = alphabet[bits >> (18 - 6 * i) & 63];
    };
    for (; bytes.size() >= 3; bytes.remove_prefix(3)) encode_group(bytes.substr(0, 3));
    if (!bytes.empty()) encode_group(bytes);
    return text;
}

std::string make_data_uri(const Image& image, ImageFormat format) {
    if (format != ImageFormat::jpeg) return make_data_uri("image/png", encode_image(image, "image.png"));
    constexpr int quality = 85;  // about half the size of quality 95, with no visible difference at 2x zoom
    return make_data_uri("image/jpeg", codec::encode_jpeg(convert_image(image, 3, ComponentType::u8), quality));
}

std::string to_inline_json(const nlohmann::json& value) {
    std::string text;
    for (const char character : value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) {
        text += character == '<' ? std::string_view("\\u003c") : std::string_view(&character, 1);
    }
    return text;
}

std::string to_html(const Page& page) {
    // The body can be 100 MB, so it is appended directly: the template engine would copy it several times.
    constexpr std::string_view body_placeholder = "{{{body}}}";
    const std::string_view page_template = page_files().at("page.html");
    const nlohmann::json values{{"title", page.title},
                                {"shared_style", page_files().at("page.css")},
                                {"style", page.style},
                                {"script", page.script}};
    std::string html = fill_template(page_template.substr(0, page_template.find(body_placeholder)), values);
    const std::string footer =
        fill_template(page_template.substr(page_template.find(body_placeholder) + body_placeholder.size()), values);
    html.reserve(std::accumulate(page.body.begin(), page.body.end(), html.size() + footer.size(),
                                 [](std::size_t size, const std::string& fragment) { return size + fragment.size(); }));
    for (const std::string& fragment : page.body) html += fragment;
    html += footer;
    return html;
}

}  // namespace relief
