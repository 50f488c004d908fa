#include "pipeline/bake/batch_record.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include <nlohmann/json.hpp>

#include "base/archive.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "material/names.hpp"
#include "material/toml_writer.hpp"

namespace relief {
namespace fs = std::filesystem;

void fields(auto& archive, BatchEntry& entry) {
    DetectedParameters& parameters = entry.parameters;
    archive(entry.input_hash, entry.file_names, entry.file_hashes, entry.thumbnail, parameters.height_source,
            parameters.normal_convention, parameters.convention_source, parameters.inverted, parameters.invert_source,
            parameters.depth, parameters.depth_source, parameters.edge, parameters.edge_source, parameters.warnings);
}

namespace {

/// The file is this line, a hash of the payload, and the payload.
constexpr std::string_view signature = "relief-batch 2\n";

/// Format 1 is MessagePack, and identifies an unedited output by its size and modification time.
std::map<std::string, LegacyBatchEntry> parse_legacy_record(const std::string& bytes, const fs::path& directory) try {
    const nlohmann::json document = nlohmann::json::from_msgpack(bytes);
    std::map<std::string, LegacyBatchEntry> entries;
    for (const auto& [name, material] : document.at("materials").items()) {
        LegacyBatchEntry& entry = entries[name];
        entry.depth = material.at("choices").at("depth");
        for (const nlohmann::json& file : material.at("files")) {
            const fs::path path = directory / file.at("path").get<std::string>();
            std::error_code error_code;
            entry.is_file_unedited[path.filename().string()] =
                file.at("size") == fs::file_size(path, error_code) &&
                file.at("written") == fs::last_write_time(path, error_code).time_since_epoch().count();
        }
    }
    return entries;
} catch (const nlohmann::json::exception&) {
    return {};
}

}  // namespace

BatchRecord read_batch_record(const fs::path& directory) try {
    const std::string bytes = read_file(directory / batch_record_name);
    if (!bytes.starts_with(signature)) return {.legacy_entries = parse_legacy_record(bytes, directory)};
    const std::string_view body = std::string_view(bytes).substr(signature.size());
    std::string_view payload = body.substr(std::min(body.size(), hash_bytes("").size()));
    if (!body.starts_with(hash_bytes(payload))) return {};
    BatchRecord record;
    while (!payload.empty()) {
        std::string name;
        BatchEntry entry;
        payload = deserialize(payload, name, entry);
        if (!entry.input_hash.empty()) {
            record.entries[name] = std::move(entry);
            continue;
        }
        LegacyBatchEntry& legacy_entry = record.legacy_entries[name] = {entry.parameters.depth};
        for (const std::string& file_name : entry.file_names) legacy_entry.is_file_unedited[file_name] = false;
    }
    return record;
} catch (const Error&) {
    return {};
}

void write_batch_record(const fs::path& directory, const BatchRecord& record) {
    std::string payload;
    for (const auto& [name, entry] : record.entries) payload += serialize(name, entry);
    // A material that has not been migrated yet is stored as an entry with no input hash.
    for (const auto& [name, legacy_entry] : record.legacy_entries) {
        payload += serialize(name, BatchEntry{.parameters = {.depth = legacy_entry.depth},
                                              .file_names = legacy_entry.is_file_unedited | std::views::keys |
                                                            std::ranges::to<std::vector>()});
    }
    write_file(directory / batch_record_name, std::string(signature) + hash_bytes(payload) + payload,
               Durability::unsynced);
}

SourceSummary summarize_source(const MaterialSource& source, const BakeOptions& options) {
    const SurfaceOptions& surface = options.surface;
    std::string key = serialize(std::string(RELIEF_VERSION), options.layout, options.format, options.max_size,
                                surface.normal_convention, surface.fallback_convention, surface.invert, surface.depth,
                                surface.edge, surface.kind, surface.cone_size, source.errors);
    if (source.description) key += to_toml(*source.description, source.material_file.parent_path());
    int max_dimension = 0;
    std::set<SourceFile> files;
    for (const auto& [slot, map] : source.maps) {
        if (!layout_uses_slot(options.layout, slot)) continue;
        key += serialize(slot, map.file.get_display_path().filename(), map.channel, map.inverted);
        if (!files.insert(map.file).second) continue;
        const std::string bytes = map.file.read();
        const ImageInfo info = decode_image_info(bytes, map.file.get_display_path());
        max_dimension = std::max({max_dimension, info.width, info.height});
        key += hash_bytes(bytes);
    }
    return {hash_bytes(key), max_dimension};
}

}  // namespace relief
