#pragma once

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string_view>

#include "relief/error.hpp"
#include "relief/image.hpp"

namespace relief::fuzz {

/// Defined by each fuzz target. Throwing Error is valid behavior; any other exception, or a crash, is a bug.
void fuzz_one_input(std::string_view bytes);

/// Large images are valid, but would slow the fuzzer.
inline bool is_within_texel_limit(const ImageInfo& info, int max_texel_count) {
    return info.width * info.height <= max_texel_count;
}

/// For readers that take a path. The file is removed first, because ext4 flushes an overwritten file.
inline std::filesystem::path write_input_file(std::string_view bytes, const std::filesystem::path& name) {
    std::filesystem::remove(name);
    std::ofstream(name, std::ios::binary) << bytes;
    return name;
}

inline void require(bool condition) {
    if (!condition) std::abort();
}

}  // namespace relief::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
    relief::fuzz::fuzz_one_input({reinterpret_cast<const char*>(data), size});
    return 0;
} catch (const relief::Error&) {
    return 0;
}
