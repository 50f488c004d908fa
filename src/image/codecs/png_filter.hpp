// PNG's row filters (ISO/IEC 15948, section 9).
#pragma once

#include <cstddef>
#include <cstdint>

namespace relief::codec {

enum class PngFilter : std::uint8_t { none, sub, up, average, paeth };

/// Bytes of padding required after each row passed to unfilter_row().
inline constexpr std::size_t png_row_padding = 16;

/// Reconstructs `row` from `filtered` and the previous row, `above`. `texel_bytes` must be 1, 2, 3, 4, 6 or 8.
void unfilter_row(PngFilter filter, int texel_bytes, const std::uint8_t* filtered, const std::uint8_t* above,
                  std::uint8_t* row, std::size_t bytes);

}  // namespace relief::codec
