// A manifest round-trips, and never names a path outside its directory.
#include "base/manifest_file.hpp"
#include "fuzzing.hpp"

namespace relief::fuzz {

void fuzz_one_input(std::string_view bytes) {
    const ManifestData data = parse_manifest(std::string(bytes), "manifest");
    require(parse_manifest(format_manifest(data), "manifest") == data);
    for (const auto& [name, record] : data.files) {
        require(!name.starts_with('/') && !std::filesystem::path(name).lexically_normal().string().starts_with("../"));
    }
}

}  // namespace relief::fuzz
