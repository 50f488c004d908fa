#include "material/param.hpp"

#include <algorithm>
#include <charconv>
#include <format>

#include "relief/error.hpp"
#include "relief/image.hpp"

namespace relief {
namespace {

[[noreturn]] void throw_type_error(const SourceLocation& location, std::string_view expected_type) {
    location.fail(std::format("{} must be {}", location.key, expected_type));
}

/// Detects a probable decimal comma: [0,5, 1, 1] parses as four numbers.
std::string_view get_decimal_comma_hint(const Param::Value& value, std::size_t max_count) {
    const auto* list = std::get_if<std::vector<float>>(&value);
    return list != nullptr && list->size() > max_count ? " (a decimal point is '.')" : "";
}

std::optional<int> parse_color_component(std::string_view digits, int base) {
    int component = 0;
    const auto [end, error_code] = std::from_chars(digits.data(), digits.data() + digits.size(), component, base);
    if (error_code != std::errc() || end != digits.data() + digits.size() || component < 0 || component > 255)
        return std::nullopt;
    return component;
}

/// Parses the 8-bit components of "#0ff", "#00ffff", "#00ffff80" or "rgb(0, 255, 255)". An invalid one is nullopt.
std::vector<std::optional<int>> parse_color_components(std::string text) {
    std::erase(text, ' ');
    std::vector<std::optional<int>> components;
    if (text.starts_with('#') && text.size() == 4) {
        for (const char digit : text.substr(1)) components.push_back(parse_color_component(std::string(2, digit), 16));
    } else if (text.starts_with('#') && text.size() % 2 == 1) {
        for (std::size_t offset = 1; offset < text.size(); offset += 2)
            components.push_back(parse_color_component(text.substr(offset, 2), 16));
    } else if (text.starts_with("rgb(") && text.ends_with(')') && std::ranges::count(text, ',') == 2) {
        text.back() = ',';
        for (std::size_t offset = 4; offset < text.size(); offset = text.find(',', offset) + 1) {
            components.push_back(parse_color_component(text.substr(offset, text.find(',', offset) - offset), 10));
        }
    }
    return components;
}

}  // namespace

void SourceLocation::fail(const std::string& message) const {
    if (line == 0) throw Error(file, message);
    throw Error(file, line, message);
}

void SourceLocation::check_known_name(const std::string& category, const std::string& name,
                                      const std::vector<std::string>& known_names) const {
    if (std::ranges::contains(known_names, name)) return;
    if (known_names.empty()) fail(std::format("unknown {} '{}'; none are defined", category, name));
    fail(std::format("unknown {} '{}'; did you mean '{}'?", category, name, find_closest_name(name, known_names)));
}

bool Param::as_bool() const {
    if (!std::holds_alternative<bool>(value)) throw_type_error(location, "true or false");
    return std::get<bool>(value);
}

float Param::as_float() const {
    return as_floats(1)[0];
}

const std::string& Param::as_string() const {
    if (!std::holds_alternative<std::string>(value)) throw_type_error(location, "a quoted string");
    return std::get<std::string>(value);
}

std::vector<float> Param::as_floats(std::size_t count) const {
    const auto* list = std::get_if<std::vector<float>>(&value);
    if (list != nullptr && list->size() == count) return *list;
    if (list == nullptr || list->size() != 1)
        throw_type_error(location, count == 1
                                       ? "a number"
                                       : std::format("{} numbers{}", count, get_decimal_comma_hint(value, count)));
    std::vector<float> repeated(count, list->front());
    return repeated;
}

WrapModes Param::as_wrap_modes() const {
    std::string text = as_string();
    std::erase(text, ' ');
    const auto parse_mode = [&](const std::string& name) { return Param{name, location}.as_enum(surface_wrap_modes); };
    return {parse_mode(text.substr(0, text.find(','))), parse_mode(text.substr(text.find(',') + 1))};
}

glm::vec4 Param::as_color() const {
    glm::vec4 rgba(1);
    if (const auto* list = std::get_if<std::vector<float>>(&value)) {
        if (list->size() == 1) return {list->front(), list->front(), list->front(), 1};
        if (list->size() == 3 || list->size() == 4) {
            std::ranges::copy(*list, &rgba.x);
            return rgba;
        }
    } else if (const auto* color_text = std::get_if<std::string>(&value)) {
        const std::vector<std::optional<int>> components = parse_color_components(to_lower(*color_text));
        if ((components.size() == 3 || components.size() == 4) &&
            std::ranges::count(components, std::optional<int>()) == 0) {
            for (int i = 0; i < 3; ++i) rgba[i] = linear_from_srgb(*components[i] / 255.0F);
            if (components.size() == 4) rgba.a = *components[3] / 255.0F;
            return rgba;
        }
    }
    throw_type_error(location, std::format(R"-(a color: [0, 1, 1], "#00ffff" or "rgb(0, 255, 255)"{})-",
                                           get_decimal_comma_hint(value, 4)));
}

}  // namespace relief
