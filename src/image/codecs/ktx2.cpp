// KTX 2.0, without supercompression.
#include <algorithm>

#include "image/codecs/bytes.hpp"
#include "image/codecs/texel_formats.hpp"

namespace relief::codec {
namespace {

struct Header {
    std::array<char, 12> signature;
    std::uint32_t format, scalar_bytes, width, height, depth, layers, faces = 1, levels, supercompression;
    std::uint32_t descriptor_offset, descriptor_bytes, key_value_offset, key_value_bytes;
    std::uint64_t global_offset, global_bytes;
};

struct LevelEntry {
    std::uint64_t offset, bytes, uncompressed_bytes;
};

/// Keys with this prefix are reserved by the specification.
constexpr std::string_view reserved_prefix = "KTX";

void pad_to_alignment(std::string& bytes, std::size_t alignment) {
    bytes.resize((bytes.size() + alignment - 1) / alignment * alignment);
}

std::map<std::string, std::string> read_metadata(std::string_view entries) {
    std::map<std::string, std::string> metadata;
    for (ByteReader reader(entries); reader.get_remaining().size() >= 4;) {
        std::string_view entry = reader.take(reader.read<std::uint32_t>());
        reader.take(std::min(-entry.size() % 4, reader.get_remaining().size()));
        const std::size_t separator = entry.find('\0');
        if (separator == std::string_view::npos) fail_corrupt("key/value entry has no NUL separator");
        const std::string_view value = entry.substr(separator + 1);
        metadata[std::string(entry.substr(0, separator))] = value.substr(0, value.find('\0'));
    }
    return metadata;
}

/// Entries are sorted by key, as the specification requires.
std::string encode_metadata(std::map<std::string, std::string> metadata) {
    metadata["KTXwriter"] = "Relief";
    std::string entries;
    for (const auto& [key, value] : metadata) {
        append(entries, static_cast<std::uint32_t>(key.size() + value.size() + 2));
        entries.append(key).append(1, '\0').append(value).append(1, '\0');
        pad_to_alignment(entries, 4);
    }
    return entries;
}

/// The basic descriptor block of the Khronos Data Format Specification 1.3, section 5.
std::string encode_descriptor(const TexelFormat& format) {
    enum : std::uint32_t { rgb_model = 1, bt709 = 1, linear = 1, srgb = 2, version = 2 };
    enum : std::uint32_t { alpha_channel = 15, linear_qualifier = 0x10, signed_float = 0xc0 };
    const std::uint32_t bits = 8 * format.get_scalar_size();
    const std::uint32_t channels = format.channels;
    const std::uint32_t block_bytes = 24 + 16 * channels;
    const bool is_float = format.scalar == ScalarFormat::half || format.scalar == ScalarFormat::single;
    std::string descriptor;
    append(descriptor, std::array<std::uint32_t, 7>{4 + block_bytes, 0, version | block_bytes << 16,
                                                    rgb_model | (format.srgb ? bt709 << 8 | srgb << 16 : linear << 16),
                                                    0, channels * bits / 8, 0});
    for (std::uint32_t c = 0; c < channels; ++c) {
        const std::uint32_t alpha = alpha_channel | (format.srgb ? linear_qualifier : 0U);
        const std::uint32_t type = (c == 3 ? alpha : c) | (is_float ? signed_float : 0U);
        append(descriptor,
               std::array<std::uint32_t, 4>{c * bits | (bits - 1) << 16 | type << 24, 0,
                                            is_float ? std::bit_cast<std::uint32_t>(-1.0F) : 0,
                                            is_float ? std::bit_cast<std::uint32_t>(1.0F) : (1U << bits) - 1});
    }
    return descriptor;
}

}  // namespace

std::vector<Image> decode_ktx2(std::string_view bytes, DecodeScope scope) {
    ByteReader reader(bytes);
    const auto header = reader.read<Header>();
    if (header.supercompression != 0) throw Error("is supercompressed; save it without Basis or Zstandard");
    if (header.depth > 1 || header.layers > 1 || header.faces != 1) {
        throw Error("is a cube, volume or array texture, not a single 2D texture");
    }
    const TexelFormat& format = find_texel_format(&TexelFormat::vulkan, header.format);
    const Image base = make_unallocated_level(format, header.width, header.height, 0);
    if (scope == DecodeScope::header) return {base};

    auto metadata = read_metadata(ByteReader(bytes, header.key_value_offset).take(header.key_value_bytes));
    const std::string orientation = metadata["KTXorientation"];
    std::erase_if(metadata, [](const auto& entry) { return entry.first.starts_with(reserved_prefix); });
    std::vector<Image> levels;
    for (int i = 0; i < (scope == DecodeScope::mips ? clamp_level_count(header.levels, base) : 1); ++i) {
        const auto entry = reader.read<LevelEntry>();
        Image& level = levels.emplace_back(make_unallocated_level(format, header.width, header.height, i));
        decode_level(format, ByteReader(bytes, entry.offset).take(entry.bytes), level);
        flip_image(level, orientation.ends_with('u'), orientation.starts_with('l'));
    }
    levels.front().metadata = std::move(metadata);
    return levels;
}

std::string encode_ktx2(std::span<const Image> levels, const EncodeOptions& options) {
    const Image& base = levels.front();
    const TexelFormat& format = select_texel_format(base, options);
    const std::string descriptor = encode_descriptor(format);
    const std::string metadata = encode_metadata(base.metadata);
    const auto index_end = static_cast<std::uint32_t>(sizeof(Header) + levels.size() * sizeof(LevelEntry));
    Header header{.format = format.vulkan,
                  .scalar_bytes = static_cast<std::uint32_t>(format.get_scalar_size()),
                  .width = static_cast<std::uint32_t>(base.width),
                  .height = static_cast<std::uint32_t>(base.height),
                  .levels = static_cast<std::uint32_t>(levels.size()),
                  .descriptor_offset = index_end,
                  .descriptor_bytes = static_cast<std::uint32_t>(descriptor.size()),
                  .key_value_offset = static_cast<std::uint32_t>(index_end + descriptor.size()),
                  .key_value_bytes = static_cast<std::uint32_t>(metadata.size())};
    std::ranges::copy(ktx2_signature, header.signature.begin());

    std::string file;
    file.reserve(format.get_level_size(base.width, base.height) / 2 * 3);
    append(file, header);
    file.resize(index_end);
    file.append(descriptor).append(metadata);
    for (std::size_t i = levels.size(); i-- > 0;) {  // smallest level first, for streaming
        pad_to_alignment(file, std::max<std::size_t>(format.get_level_size(1, 1), 4));
        const std::size_t size = format.get_level_size(levels[i].width, levels[i].height);
        const LevelEntry entry{file.size(), size, size};
        std::memcpy(&file[sizeof(Header) + i * sizeof entry], &entry, sizeof entry);
        append_level(file, format, levels[i]);
    }
    return file;
}

}  // namespace relief::codec
