#include "base/manifest_file.hpp"

#include <algorithm>
#include <format>
#include <iomanip>
#include <ranges>
#include <sstream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "relief/error.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view signature = "relief-manifest";
constexpr int format_version = 1;

bool is_contained_path(const fs::path& path) {
    return !path.has_root_path() && !std::ranges::contains(path, fs::path(".."));
}

std::string format_entry(std::string_view kind, std::initializer_list<std::string_view> fields) {
    std::ostringstream stream;
    stream << kind;
    for (const std::string_view field : fields) stream << ' ' << std::quoted(field);
    stream << '\n';
    return std::move(stream).str();
}

}  // namespace

std::string_view get_command_name(std::string_view owner) {
    return owner.substr(0, owner.find(' '));
}

bool ManifestData::has_files(std::string_view command) const {
    return std::ranges::any_of(files | std::views::values,
                               [&](const OutputRecord& record) { return get_command_name(record.owner) == command; });
}

ManifestData parse_manifest(const std::string& text, const fs::path& file) {
    std::istringstream stream(text.substr(get_bom_size(text)));
    std::string kind;
    int version = 0;
    if (!(stream >> kind >> version) || kind != signature) return {};
    if (version > format_version) {
        throw Error(file, std::format("has format {}, and this Relief reads format {}", version, format_version));
    }
    ManifestData data;
    // `key` is a file's hash or a member's batch, and `value` its generated text or its source.
    for (std::string name, owner, key, value;
         stream >> kind >> std::quoted(name) >> std::quoted(owner) >> std::quoted(key) >> std::quoted(value);) {
        if (kind == "member") {
            if (is_contained_path(name)) data.batches[key][{name, owner}] = value;
            continue;
        }
        if (kind != "file") break;
        if (name.empty() || !is_contained_path(name)) continue;
        OutputRecord& record = data.files[name];
        record.owner = owner;
        record.versions.push_back({key, value});
    }
    return data;
}

ManifestData read_manifest(const fs::path& directory) {
    const fs::path file = directory / manifest_file_name;
    std::error_code error_code;
    return fs::exists(file, error_code) ? parse_manifest(read_file(file), file) : ManifestData();
}

std::string format_manifest(const ManifestData& data) {
    std::string text = std::format("{} {}\n", signature, format_version);
    for (const auto& [batch_id, members] : data.batches) {
        for (const auto& [member, source] : members)
            text += format_entry("member", {member.directory, member.owner, batch_id, source});
    }
    for (const auto& [name, record] : data.files) {
        for (const OutputVersion& version : record.versions) text += format_manifest_entry(name, record.owner, version);
    }
    return text;
}

std::string format_manifest_entry(const std::string& name, const std::string& owner, const OutputVersion& version) {
    return format_entry("file", {name, owner, version.hash, version.text});
}

}  // namespace relief
