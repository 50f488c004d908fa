// Stripping a JPEG or PNG never enlarges it, and is idempotent.
#include "fuzzing.hpp"
#include "image/metadata.hpp"

namespace relief::fuzz {

void fuzz_one_input(std::string_view bytes) {
    if (!bytes.starts_with("\xFF\xD8") && !bytes.starts_with("\x89PNG")) return;
    const std::string stripped = strip_file_metadata(bytes, "input");
    require(stripped.size() <= bytes.size() && strip_file_metadata(stripped, "input") == stripped);
}

}  // namespace relief::fuzz
