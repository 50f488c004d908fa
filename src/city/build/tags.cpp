// Parses free-form height and level tags.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>
#include <iomanip>
#include <sstream>

#include "city/build/footprints.hpp"

namespace relief::city {
namespace {

constexpr double meters_per_foot = 0.3048;
constexpr double meters_per_inch = meters_per_foot / 12;

/// Consumes a unit at the start of `text`, if there is one, and returns its length in meters.
std::optional<double> consume_unit(std::string_view& text) {
    constexpr std::pair<std::string_view, double> units[] = {{"metres", 1},
                                                             {"meters", 1},
                                                             {"metre", 1},
                                                             {"meter", 1},
                                                             {"mm", 0.001},
                                                             {"cm", 0.01},
                                                             {"m", 1},
                                                             {"м", 1},
                                                             {"米", 1},
                                                             {"feet", meters_per_foot},
                                                             {"foot", meters_per_foot},
                                                             {"ft", meters_per_foot},
                                                             {"''", meters_per_inch},
                                                             {"'", meters_per_foot},
                                                             {"′", meters_per_foot},
                                                             {"’", meters_per_foot},
                                                             {"inches", meters_per_inch},
                                                             {"in", meters_per_inch},
                                                             {"\"", meters_per_inch},
                                                             {"″", meters_per_inch},
                                                             {"”", meters_per_inch}};
    for (const auto& [suffix, meters] : units) {
        if (!text.starts_with(suffix)) continue;
        text.remove_prefix(suffix.size());
        if (text == ".") text = {};
        return meters;
    }
    return std::nullopt;
}

void skip_spaces(std::string_view& text) {
    for (std::size_t previous_size = 0; previous_size != text.size();) {
        previous_size = text.size();
        for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00a0", "\u202f"}) {
            if (text.starts_with(space)) text.remove_prefix(space.size());
        }
    }
}

struct Quantity {
    double number = 0;
    std::optional<double> unit;
};

std::optional<Quantity> consume_quantity(std::string_view& text) {
    std::string digits(text.substr(0, text.find_first_not_of("0123456789.,+-e")));
    text.remove_prefix(digits.size());
    skip_spaces(text);
    Quantity quantity{.unit = consume_unit(text)};
    skip_spaces(text);

    // No building is 1000 m tall, so a comma before three digits is a thousands separator only for units below a meter.
    if (const std::size_t comma = digits.find(','); comma != std::string::npos) {
        const bool precedes_three_digits = std::min(digits.find('.'), digits.size()) == comma + 4;
        digits.replace(comma, 1, precedes_three_digits && quantity.unit.value_or(1) < 1 ? "" : ".");
    }
    const char* const end = digits.data() + digits.size();
    const auto result = std::from_chars(digits.data() + (digits.starts_with('+') ? 1 : 0), end, quantity.number);
    if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
    return quantity;
}

std::size_t count_points(const std::vector<Polygon>& polygons) {
    std::size_t count = 0;
    for (const Polygon& polygon : polygons) {
        for (const Ring& ring : polygon) count += ring.size();
    }
    return count;
}

bool is_truthy(std::string_view value) {
    return !std::ranges::contains(std::array{"", "no", "false", "0"}, to_lower(value));
}

}  // namespace

std::string make_excerpt(std::string_view text) {
    std::string prefix(text.substr(0, 40));
    std::ranges::replace_if(prefix, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
    return prefix;
}

std::optional<double> parse_length(std::string_view text) {
    const std::string lowered = to_lower(text);
    text = lowered;
    skip_spaces(text);
    if (text.starts_with('~')) text.remove_prefix(1);
    const std::optional<Quantity> quantity = consume_quantity(text);
    if (!quantity) return std::nullopt;
    double meters = quantity->number * quantity->unit.value_or(1);
    if (quantity->unit == meters_per_foot && !text.empty()) {
        const std::optional<Quantity> inches = consume_quantity(text);
        if (!inches || inches->unit.value_or(meters_per_inch) != meters_per_inch) return std::nullopt;
        meters += inches->number * meters_per_inch;
    }
    return text.empty() ? std::optional(meters) : std::nullopt;
}

std::optional<FeatureTags::Field> FeatureTags::find_field(std::string_view key) const {
    // The keys of OpenStreetMap, OpenMapTiles and Overture.
    static const std::map<std::string_view, Field> fields_by_key{{"height", height},
                                                                 {"building:height", height},
                                                                 {"render_height", height},
                                                                 {"min_height", min_height},
                                                                 {"building:min_height", min_height},
                                                                 {"render_min_height", min_height},
                                                                 {"levels", levels},
                                                                 {"building:levels", levels},
                                                                 {"building_levels", levels},
                                                                 {"num_floors", levels},
                                                                 {"roof:levels", roof_levels},
                                                                 {"building:min_level", min_level},
                                                                 {"min_level", min_level},
                                                                 {"min_floor", min_level},
                                                                 {"building:part", part}};
    const std::string lowered = to_lower(key);
    if (!key.empty() && lowered == to_lower(options_.height_property)) return custom_height;
    const auto found = fields_by_key.find(lowered);
    return found == fields_by_key.end() ? std::nullopt : std::optional(found->second);
}

void FeatureTags::set(std::string_view key, std::string_view value) {
    if (key == other_tags) return parse_hstore(value);
    const std::optional<Field> field = find_field(key);
    if (field && values_.at(*field).empty()) values_.at(*field) = value;
}

/// Parses PostgreSQL's hstore syntax: "height"=>"12","name"=>"The \"Gherkin\"".
void FeatureTags::parse_hstore(std::string_view pairs) {
    std::istringstream stream{std::string(pairs)};
    std::string key;
    std::string value;
    while ((stream >> std::quoted(key)).ignore(2) >> std::quoted(value)) {
        if (key != other_tags) set(key, value);
        stream.ignore(1);
    }
}

void FeatureTags::add_footprint(Footprints& footprints, std::vector<Polygon> polygons, const std::string& name) const {
    FeatureWarnings& warnings = footprints.warnings;
    footprints.has_height_property |= !values_[custom_height].empty();
    if (count_points(polygons) > max_footprint_points) return warnings.add(FeatureWarning::too_complex, name);

    std::array<std::optional<double>, part> numbers;
    std::string unparsable_value;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        numbers.at(i) = parse_length(values_.at(i));
        // Data sets encode an unknown height as -1 or -9999.
        if (i <= height && numbers.at(i).value_or(0) < 0) numbers.at(i).reset();
        if (!numbers.at(i) && !values_.at(i).empty()) unparsable_value = make_excerpt(values_.at(i));
    }
    if (!unparsable_value.empty())
        warnings.add(FeatureWarning::unparsable_height, std::format("{}, \"{}\"", name, unparsable_value));

    const double story_count = numbers[levels].value_or(0) + numbers[roof_levels].value_or(0);
    const double base = std::max(numbers[min_height].value_or(numbers[min_level].value_or(0) * story_height), 0.0);
    std::optional<double> top = numbers[custom_height] ? numbers[custom_height] : numbers[height];
    if (top.value_or(0) == 0 && numbers[levels] && story_count > 0) top = story_count * story_height;
    if (!top) {
        top = base + options_.default_height;
        warnings.add(FeatureWarning::default_height, name);
    }
    if (*top <= base + 0.01 || *top > max_building_height) return warnings.add(FeatureWarning::invalid_height, name);

    footprints.items.push_back(
        {.polygons = std::move(polygons),
         .base = static_cast<float>(base),
         .top = static_cast<float>(*top),
         .story_count = story_count > 0 && story_count < 1000 ? static_cast<int>(std::lround(story_count)) : 0,
         .is_part = is_truthy(values_[part]),
         .name = name});
    if (footprints.items.size() > max_footprints) {
        throw std::length_error(std::format("building count exceeds the maximum of {}", max_footprints));
    }
}

}  // namespace relief::city
