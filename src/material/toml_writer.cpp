#include "material/toml_writer.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "heightfield/normal_convention_names.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

std::string quote_string(std::string_view text) {
    std::string quoted = "\"";
    for (const char character : text) {
        const bool is_unescaped =
            static_cast<unsigned char>(character) >= ' ' && character != '"' && character != '\\' && character != 0x7f;
        quoted += is_unescaped ? std::string(1, character) : std::format("\\u{:04x}", int{character});
    }
    return quoted + '"';
}

}  // namespace

TableWriter& TableWriter::add_keys(const SamplerOverrides& overrides) {
    set("kind", overrides.color_space).set("filter", overrides.filter);
    return overrides.u && overrides.v ? set("address", std::vector{*overrides.u, *overrides.v}) : *this;
}

TableWriter& TableWriter::add_keys(const MaterialDesc& material) {
    set("file", material.base).set("effect", material.effect);
    // Without a base material, these two values are the defaults.
    if (material.base && material.has_effect_key && !material.effect) set("effect", std::string("standard"));
    set("maps", material.maps).set("params", material.params);
    if (material.base || material.occlusion_from_height.value_or(false))
        set("occlusion_from_height", material.occlusion_from_height);
    return set("defines", material.defines).set("far", material.far);
}

TableWriter& TableWriter::add_keys(const Pass& pass) {
    TableWriter state(directory_);
    state.set("cull", pass.state.cull).set("front_face", pass.state.front_face);
    state.set("depth_test", pass.state.depth_test).set("depth_write", pass.state.depth_write);
    state.set("blend", pass.state.blend).set("wireframe", pass.state.wireframe);
    set("vertex", pass.vertex).set("fragment", pass.fragment).set("per_light", pass.per_light);
    return set("defines", pass.defines).set("state", state);
}

std::string TableWriter::format_lines(std::string_view header) const {
    const std::string first =
        header.empty() ? std::format("format = {}", file_format_version) : std::format("\n{}", header);
    return std::format("{}\n{}\n", first, join(lines_, "\n"));
}

std::string TableWriter::format_value(const Param& param) const {
    return std::visit([this](const auto& value) { return this->format_value(value); }, param.value);
}

/// Writes the shortest digits that round-trip. std::format alone would write 100000 as 1e+05. Beyond the fixed-point
/// range it writes at most 14 digits without an exponent, which fit in a 64-bit TOML integer.
std::string TableWriter::format_value(float number) {
    const bool needs_no_exponent = std::abs(number) >= 1e-4F && std::abs(number) < 1e10F;
    if (!needs_no_exponent) return std::format("{}", number);
    std::array<char, 32> buffer{};
    char* const begin = buffer.data();
    return {begin, std::to_chars(begin, begin + buffer.size(), number, std::chars_format::fixed).ptr};
}

std::string TableWriter::format_value(const std::string& text) {
    return quote_string(text);
}

std::string TableWriter::format_value(glm::vec3 vector) {
    return std::format("[{}, {}, {}]", format_value(vector.x), format_value(vector.y), format_value(vector.z));
}

std::string TableWriter::format_value(const TableWriter& table) {
    return std::format("{{ {} }}", join(table.lines_, ", "));
}

std::string TableWriter::format_value(const fs::path& path) const {
    return quote_string(path.lexically_normal().lexically_proximate(directory_.lexically_normal()).generic_string());
}

std::string TableWriter::format_value(const ShaderFile& shader) const {
    return format_value(TableWriter(directory_).set("file", shader.file).set("entry", shader.entry_point));
}

std::string TableWriter::format_value(const MapEntry& map) const {
    TableWriter table(directory_);
    if (!map.files.empty()) table.set("file", map.files);
    table.set("channel", map.channel).add_keys(map);
    return format_value(table.set("green", map.normal_convention).set("invert", map.invert));
}

std::string TableWriter::format_value(const MaterialDesc& material) const {
    return format_value(TableWriter(directory_).add_keys(material));
}

std::string TableWriter::format_value(const MaterialDesc::FarVariant& far) const {
    TableWriter table(directory_);
    table.set("effect", far.effect);
    if (!far.effect && far.has_effect_key) table.set("effect", std::string("standard"));
    return format_value(table.set("distance", far.distance).set("params", far.params).set("defines", far.defines));
}

std::string to_toml(const Param::Value& value) {
    return TableWriter({}).format_value(Param{value});
}

std::string format_toml_key(std::string_view name) {
    const bool is_bare =
        to_lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
    return is_bare && !name.empty() ? std::string(name) : quote_string(name);
}

std::string to_toml(const MaterialDesc& material, const fs::path& directory) {
    return TableWriter(directory).add_keys(material).format_lines();
}

std::string to_toml(const Effect& effect, const fs::path& directory) {
    TableWriter root(directory);
    root.set("params", effect.params).set("maps", effect.maps);
    root.set("state", TableWriter(directory).add_keys(effect.sampler_overrides));
    std::string text = root.format_lines();
    for (const Pass& pass : effect.passes) text += TableWriter(directory).add_keys(pass).format_lines("[[pass]]");
    return text;
}

}  // namespace relief
