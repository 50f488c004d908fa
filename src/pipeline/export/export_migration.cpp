#include "pipeline/export/export_migration.hpp"

#include <sstream>

#include "material/names.hpp"

namespace relief::exporting {
namespace fs = std::filesystem;

void adopt_legacy_export(OutputManifest& manifest, const std::string& owner) {
    const fs::path path = manifest.get_directory() / export_manifest_name;
    if (std::error_code error_code; !fs::exists(path, error_code)) return;
    // The line "format 1", then "HASH NAME" for each version of each file.
    const std::string text = read_file(path);
    // Ogre exports of several materials, and --plain ones, share a directory, and the record does not separate them.
    // Their files get an owner that no run has, so they can be replaced but never become stale.
    const bool is_single_export = owner == "export" && !text.contains(".material");
    std::istringstream stream(text);
    for (std::string hash, name; stream >> hash >> name;) {
        if (hash == "format" || fs::path(name).has_parent_path()) continue;
        manifest.adopt(is_single_export && !name.contains("height.png") ? owner : "export unknown", name, {hash});
    }
}

void remove_legacy_export_record(const OutputManifest& manifest) {
    std::error_code error_code;
    fs::remove(manifest.get_directory() / export_manifest_name, error_code);
}

}  // namespace relief::exporting
