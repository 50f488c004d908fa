#include "geometry/import/gltf/document.hpp"

#include <algorithm>
#include <charconv>
#include <format>

#include "base/files.hpp"
#include "geometry/import/text_reader.hpp"

namespace relief::mesh_import {
namespace fs = std::filesystem;
namespace {

std::optional<std::string> decode_data_uri(const Json& uri) {
    std::string_view text = uri.as_string();
    if (!text.starts_with("data:")) return std::nullopt;
    constexpr std::string_view marker = ";base64,";
    const std::size_t start = text.find(marker);
    if (start == std::string_view::npos) uri.fail("is a data URI without base64 encoding");
    text.remove_prefix(start + marker.size());

    constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<int, 256> digits{};
    digits.fill(-1);
    for (int i = 0; i < 64; ++i) digits[alphabet[i]] = i;
    std::string bytes;
    bytes.reserve(text.size() / 4 * 3 + 2);
    unsigned bits = 0;
    int bit_count = 0;
    for (const unsigned char character : text) {
        if (character == '=' || character <= ' ') continue;
        if (digits[character] < 0) uri.fail("contains an invalid base64 character");
        bits = bits << 6 | digits[character];
        bit_count += 6;
        if (bit_count < 8) continue;
        bit_count -= 8;
        bytes += static_cast<char>(bits >> bit_count);
    }
    return bytes;
}

std::string decode_percent_escapes(std::string_view text) {
    std::string decoded;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char* const digits = text.data() + i + 1;
        unsigned char code = 0;
        const bool is_escape =
            text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
        decoded += is_escape ? static_cast<char>(code) : text[i];
        i += is_escape ? 2 : 0;
    }
    return decoded;
}

NumberType parse_component_type(const Json& code) {
    constexpr std::size_t first = 5120;  // GL_BYTE; the other constants follow in NumberType's order
    if (code.as_unsigned() < first || code.as_unsigned() > first + 6) {
        code.fail(std::format("must be between {} and {}, got {}", first, first + 6, code.as_unsigned()));
    }
    return static_cast<NumberType>(code.as_unsigned() - first);
}

int parse_component_count(const Json& type) {
    static const std::map<std::string_view, int> component_counts{
        {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    const auto found = component_counts.find(type.as_string());
    if (found == component_counts.end()) type.fail("must be SCALAR, VEC2, VEC3, VEC4 or MAT4");
    return found->second;
}

/// Returns a pointer to `owner`'s byteOffset in `view`, after checking that `count` elements fit there.
const char* locate_elements(std::string_view view, const Json& owner, std::size_t count, std::size_t stride,
                            std::size_t size) {
    const std::size_t offset = owner["byteOffset"].as_unsigned(0);
    if (offset + (count == 0 ? 0 : (count - 1) * stride + size) > view.size()) {
        owner.fail("extends past the end of its buffer view");
    }
    return view.data() + offset;
}

}  // namespace

const char* Accessor::get_element_data(std::size_t index) const {
    if (!sparse.empty()) {
        const auto found =
            std::ranges::lower_bound(sparse, index, {}, [](const auto& entry) -> std::size_t { return entry.first; });
        if (found != sparse.end() && found->first == index) return found->second;
    }
    return bytes == nullptr ? nullptr : bytes + index * stride;
}

double Accessor::load_component(const char* element, int component) const {
    if (element == nullptr) return 0;
    const double value = load_number(element + component * get_byte_size(type), type);
    return normalized && type != NumberType::f32 ? std::max(value / get_normalization_scale(type), -1.0) : value;
}

double Accessor::get_component(std::size_t index, int component) const {
    return load_component(get_element_data(index), component);
}

glm::vec4 Accessor::get_vec4(std::size_t index, glm::vec4 default_value) const {
    const char* const start = get_element_data(index);
    for (int i = 0; i < std::min(component_count, 4); ++i)
        default_value[i] = static_cast<float>(load_component(start, i));
    return default_value;
}

GltfDocument::GltfDocument(std::string_view bytes, const fs::path& file) : file_(file), root_(parse_container(bytes)) {}

Json GltfDocument::parse_container(std::string_view bytes) {
    if (!bytes.starts_with("glTF")) {
        check_not_utf16(bytes, file_);
        return Json::parse(bytes);
    }
    const auto consume_bytes = [&bytes](std::size_t count) {
        if (count > bytes.size()) throw ParseError("is truncated");
        bytes.remove_prefix(count);
        return std::string_view(bytes.data() - count, count);
    };
    const auto consume_uint32 = [&consume_bytes] {
        return to_index(load_number(&consume_bytes(4).front(), NumberType::u32));
    };
    const std::size_t file_size = bytes.size();
    consume_bytes(4);
    if (const std::uint32_t version = consume_uint32(); version != 2) {
        throw ParseError(std::format("is GLB version {}; only version 2 is supported", version));
    }
    if (consume_uint32() > file_size) throw ParseError("is truncated");
    const std::uint32_t json_size = consume_uint32();
    if (consume_bytes(4) != "JSON") throw ParseError("does not start with a JSON chunk");
    const std::string_view json = consume_bytes(json_size);
    if (bytes.size() >= 8) {
        const std::uint32_t binary_size = consume_uint32();
        if (consume_bytes(4).starts_with("BIN")) binary_chunk_ = consume_bytes(binary_size);
    }
    return Json::parse(json);
}

fs::path GltfDocument::resolve_uri(const Json& uri) const {
    std::string_view text = uri.as_string();
    if (text.starts_with("file://")) text.remove_prefix(7);
    if (text.contains("://")) uri.fail("is a URL; only local files are supported, so download it first");
    // Not every exporter percent-encodes its URIs.
    const fs::path decoded = resolve_file_reference(file_.parent_path(), decode_percent_escapes(text));
    const fs::path literal = resolve_file_reference(file_.parent_path(), text);
    std::error_code error_code;
    return fs::exists(decoded, error_code) || !fs::exists(literal, error_code) ? decoded : literal;
}

std::string_view GltfDocument::load_buffer(const Json& index) {
    const std::size_t buffer_index = index.as_index_into(root_["buffers"]);
    if (const auto cached = buffers_.find(buffer_index); cached != buffers_.end()) return cached->second;
    const Json uri = root_["buffers"].get_element(buffer_index)["uri"];
    if (!uri) {
        if (buffer_index != 0 || binary_chunk_.empty()) uri.fail("is missing");
        return binary_chunk_;
    }
    std::optional<std::string> bytes = decode_data_uri(uri);
    if (!bytes) bytes = read_file(source_files_.emplace_back(resolve_uri(uri)));
    return buffers_[buffer_index] = std::move(*bytes);
}

std::string_view GltfDocument::get_buffer_range(const Json& view) {
    const std::string_view buffer_bytes = load_buffer(view["buffer"]);
    const std::size_t offset = view["byteOffset"].as_unsigned(0);
    const std::size_t length = view["byteLength"].as_unsigned();
    if (offset + length > buffer_bytes.size()) {
        const std::string_view uri = view["buffer"].dereference_in(root_["buffers"])["uri"].as_string();
        const std::string name = uri.empty() || uri.starts_with("data:") ? "its buffer" : std::string(uri);
        view.fail(std::format("extends past the end of {}, which may be truncated", name));
    }
    return buffer_bytes.substr(offset, length);
}

std::string_view GltfDocument::read_buffer_view(const Json& index) {
    const Json entry = index.dereference_in(root_["bufferViews"]);
    const Json compressed = entry.get_extension("EXT_meshopt_compression");
    if (!compressed) return get_buffer_range(entry);
    const auto [decoded, is_new] = decoded_views_.try_emplace(index.as_unsigned());
    if (is_new) decoded->second = decode_meshopt(get_buffer_range(compressed), compressed);
    return decoded->second;
}

Accessor GltfDocument::read_accessor(const Json& index) {
    const Json entry = index.dereference_in(root_["accessors"]);
    Accessor result{.count = entry["count"].as_unsigned(),
                    .component_count = parse_component_count(entry["type"]),
                    .type = parse_component_type(entry["componentType"]),
                    .normalized = entry["normalized"].as_bool()};
    const std::size_t size = result.component_count * get_byte_size(result.type);
    if (const Json view_index = entry["bufferView"]) {
        const Json stride = view_index.dereference_in(root_["bufferViews"])["byteStride"];
        result.stride = stride.as_unsigned(0) == 0 ? size : stride.as_unsigned();
        if (result.stride < size || result.stride > 252) {
            stride.fail(std::format("must be between the element size ({}) and 252, got {}", size, result.stride));
        }
        result.bytes = locate_elements(read_buffer_view(view_index), entry, result.count, result.stride, size);
    }
    if (const Json sparse = entry["sparse"]) {
        const std::size_t count = sparse["count"].as_unsigned();
        const NumberType type = parse_component_type(sparse["indices"]["componentType"]);
        const std::size_t index_size = get_byte_size(type);
        const char* const sparse_indices = locate_elements(read_buffer_view(sparse["indices"]["bufferView"]),
                                                           sparse["indices"], count, index_size, index_size);
        const char* const values =
            locate_elements(read_buffer_view(sparse["values"]["bufferView"]), sparse["values"], count, size, size);
        for (std::size_t i = 0; i < count; ++i) {
            result.sparse.emplace_back(to_index(load_number(sparse_indices + i * index_size, type)), values + i * size);
        }
        if (!std::ranges::is_sorted(result.sparse)) sparse["indices"].fail("must be in ascending order");
    }
    return result;
}

ModelImage GltfDocument::read_model_image(const Json& index) {
    const Json entry = index.dereference_in(root_["images"]);
    std::optional<std::string> bytes = decode_data_uri(entry["uri"]);
    if (!entry["uri"]) bytes = read_buffer_view(entry["bufferView"]);
    if (bytes)
        return {.name = std::format("{}: images[{}]", file_.string(), index.as_unsigned()), .bytes = std::move(*bytes)};
    const fs::path file = resolve_uri(entry["uri"]);
    return {.name = file.filename().string(), .file = file};
}

}  // namespace relief::mesh_import
