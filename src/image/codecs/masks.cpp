#include "image/codecs/masks.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "image/components.hpp"

namespace relief::codec {
namespace {

template <typename T>
void unpack_field(const std::uint8_t* encoded, int texel_bytes, std::uint32_t mask, T* dst, int stride, int count) {
    const int shift = std::countr_zero(mask);
    const std::uint64_t max_value = mask >> shift;
    if (sizeof(T) == 1 && max_value == 255 && shift % 8 == 0 && shift / 8 < texel_bytes) {
        for (int x = 0; x < count; ++x) dst[x * stride] = encoded[x * texel_bytes + shift / 8];
        return;
    }
    for (int x = 0; x < count; ++x) {
        std::uint32_t texel = 0;
        std::memcpy(&texel, encoded + x * texel_bytes, texel_bytes);
        dst[x * stride] =
            static_cast<T>((std::uint64_t{(texel & mask) >> shift} * unorm_max<T> + max_value / 2) / max_value);
    }
}

}  // namespace

ComponentType MaskedFormat::get_component_type() const {
    const bool is_16_bit = std::ranges::any_of(masks, [](std::uint32_t mask) { return std::popcount(mask) > 8; });
    return is_16_bit ? ComponentType::u16 : ComponentType::u8;
}

void MaskedFormat::unpack_row(const std::uint8_t* encoded, Image& image, int y) const {
    for (int c = 0; c < channels; ++c) {
        if (masks[c] == 0) continue;
        if (image.component_type == ComponentType::u8) {
            unpack_field(encoded, texel_bytes, masks[c], image.row(y) + c, channels, image.width);
        } else {
            unpack_field(encoded, texel_bytes, masks[c], image.row<std::uint16_t>(y) + c, channels, image.width);
        }
    }
}

void MaskedFormat::pack_row(const Image& image, int y, std::uint8_t* encoded) const {
    const int stride = texel_bytes;
    const ImageInfo info = image;
    for (int c = 0; c < channels; ++c) {
        const std::uint8_t* src = image.row(y) + c;
        std::uint8_t* dst = encoded + std::countr_zero(masks[c]) / 8;
        for (int x = 0; x < info.width; ++x) dst[x * stride] = src[x * info.channels];
    }
}

MaskedFormat make_byte_format(int channels, int texel_bytes) {
    if (channels < 3) return {texel_bytes, channels, {0xff, 0xff00}};
    return {texel_bytes, channels, {0xff0000, 0xff00, 0xff, 0xff000000}};
}

}  // namespace relief::codec
