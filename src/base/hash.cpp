#include "base/hash.hpp"

#include <format>
#include <fstream>
#include <memory>

#include <xxhash.h>

#include "base/files.hpp"
#include "relief/error.hpp"

namespace relief {
namespace {

std::string format_hash(XXH128_hash_t hash) {
    return std::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

std::string hash_bytes(std::string_view bytes) {
    return format_hash(XXH3_128bits(bytes.data(), bytes.size()));
}

std::string hash_file(const std::filesystem::path& path) {
    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
    XXH3_128bits_reset(state.get());
    std::ifstream file(path, std::ios::binary);
    std::string buffer(1 << 16, '\0');
    while (file.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
        XXH3_128bits_update(state.get(), buffer.data(), file.gcount());
    }
    if (!file.eof()) throw Error(path, "cannot read: " + get_errno_message());
    return format_hash(XXH3_128bits_digest(state.get()));
}

}  // namespace relief
