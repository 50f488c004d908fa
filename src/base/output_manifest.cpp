#include "base/output_manifest.hpp"

#include <algorithm>
#include <chrono>
#include <format>
#include <fstream>
#include <thread>
#include <utility>

#include "base/hash.hpp"
#include "base/paths.hpp"
#include "base/platform/platform.hpp"
#include "base/temp_file_set.hpp"
#include "base/text.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view lock_file_name = ".relief-lock";
constexpr std::string_view backup_directory_name = ".relief-backup";
constexpr std::string_view unverified_hash = "unverified";

bool has_version(const OutputRecord& record, std::string_view hash) {
    return std::ranges::contains(record.versions, hash, &OutputVersion::hash);
}

/// On Windows, version control converts line endings and editors add a byte order mark. Neither is an edit.
std::string hash_normalized_text(const fs::path& path) {
    constexpr std::int64_t max_text_bytes = 1 << 20;
    if (stat_file(path).size > max_text_bytes) return {};
    std::string text = read_file(path);
    if (text.contains('\0')) return {};
    std::erase(text, '\r');
    return hash_bytes(std::string_view(text).substr(get_bom_size(text)));
}

/// Removes `root / subdirectory` and then its parents below `root`, as long as they are empty directories.
void remove_empty_directories(const fs::path& root, fs::path subdirectory) {
    std::error_code error_code;
    while (!subdirectory.empty() && fs::is_directory(fs::symlink_status(root / subdirectory, error_code)) &&
           fs::remove(root / subdirectory, error_code)) {
        subdirectory = subdirectory.parent_path();
    }
}

}  // namespace

OutputManifest::OutputManifest(fs::path directory, OutputOptions options, Progress progress)
    : directory_(std::move(directory)), options_(std::move(options)), progress_(std::move(progress)) {
    if (directory_.empty()) throw Error("the output directory has no name; use . for the current directory");
    if (!options_.inputs) options_.inputs = std::make_shared<InputFiles>();
    acquire_lock();
    data_ = read_manifest(directory_);
    // Constructing it removes a killed run's temporary files, even if this run has nothing to write.
    TempFileSet::get_shared(directory_);
}

OutputManifest::~OutputManifest() {
    if (!is_dirty_) return;
    std::error_code error_code;
    try {
        if (data_ == ManifestData()) {
            fs::remove(directory_ / manifest_file_name, error_code);
        } else {
            write_file(directory_ / manifest_file_name, format_manifest(data_));
        }
    } catch (const std::exception&) {
        return;  // only the compaction failed: the logged entries cover every file that was written
    }
}

void OutputManifest::acquire_lock() {
    const fs::path path = directory_ / lock_file_name;
    std::shared_ptr<void> lock;
    for (;;) {
        created_directories_.create(directory_, directory_);
        try {
            lock = try_lock_file(path);
        } catch (const Error& error) {
            // The previous holder removes the directory if it created it and wrote nothing.
            if (std::error_code error_code; fs::is_directory(directory_, error_code)) {
                throw Error(directory_, error.get_message());
            }
        }
        if (lock) break;
        progress_.update("waiting for another command", 0);
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    lock_ = std::shared_ptr<void>(nullptr, [lock, path](void*) {
        std::error_code error_code;
        fs::remove(path, error_code);
    });
}

std::unique_ptr<OutputManifest> OutputManifest::open_subdirectory(const fs::path& subdirectory) const {
    const fs::path path = directory_ / subdirectory;
    if (std::error_code error_code; fs::equivalent(path, directory_, error_code)) {
        throw Error(path, "is a link to the output directory itself");
    }
    return std::make_unique<OutputManifest>(path, options_, progress_.without_reporting());
}

bool OutputManifest::contains(const std::string& name) const {
    const std::scoped_lock lock(mutex_);
    return data_.files.contains(name);
}

bool OutputManifest::has_files(std::string_view command) const {
    const std::scoped_lock lock(mutex_);
    return data_.has_files(command);
}

bool OutputManifest::is_up_to_date(const std::string& name, const std::string& hash) const {
    const std::scoped_lock lock(mutex_);
    const auto found = data_.files.find(name);
    std::error_code error_code;
    return found != data_.files.end() && found->second.versions.size() == 1 && has_version(found->second, hash) &&
           fs::exists(directory_ / name, error_code);
}

void OutputManifest::adopt(const std::string& owner, const std::string& name, OutputVersion version) {
    const std::scoped_lock lock(mutex_);
    OutputRecord& record = data_.files[name];
    record.owner = owner;
    if (!has_version(record, version.hash)) record.versions.push_back(std::move(version));
    has_adopted_records_ = true;
}

void OutputManifest::adopt_unverified(const std::string& owner, const std::string& name) {
    std::error_code error_code;
    if (!contains(name) && fs::exists(directory_ / name, error_code))
        adopt(owner, name, {std::string(unverified_hash)});
}

OutputManifest::FileStatus OutputManifest::get_status(const std::string& name) const {
    FileStatus status;
    {
        const std::scoped_lock lock(mutex_);
        if (const auto found = data_.files.find(name); found != data_.files.end()) status.record = found->second;
    }
    const fs::path path = directory_ / name;
    std::error_code error_code;
    const fs::file_status link_status = fs::symlink_status(path, error_code);
    if (!fs::exists(link_status)) return status;
    if (fs::is_regular_file(path, error_code)) status.hash = hash_file(path);

    // Relief writes only regular files, so a symbolic link is an edit even if its target matches.
    const bool is_regular = fs::is_regular_file(link_status);
    if (status.record.versions.empty()) {
        status.state = FileState::foreign;
    } else if (is_regular &&
               (has_version(status.record, status.hash) || has_version(status.record, hash_normalized_text(path)))) {
        status.state = FileState::unedited;
    } else {
        status.state =
            is_regular && has_version(status.record, unverified_hash) ? FileState::unverified : FileState::edited;
    }
    return status;
}

std::string OutputManifest::back_up(const std::string& name) const {
    const fs::path backup = make_unused_path(directory_ / backup_directory_name / name, "");
    write_file(backup, read_file(directory_ / name));
    return std::format("{}: has no manifest entry and may have been edited; its previous contents are in {}",
                       (directory_ / name).string(), backup.string());
}

void OutputManifest::log_pending_records(const std::map<std::string, OutputRecord>& records) {
    const std::scoped_lock lock(mutex_);
    std::string entries;
    for (const auto& [name, pending] : records) {
        OutputRecord& record = data_.files[name];
        record.owner = pending.owner;
        for (const OutputVersion& version : pending.versions) {
            if (has_version(record, version.hash)) continue;
            record.versions.push_back(version);
            entries += format_manifest_entry(name, record.owner, version);
        }
    }
    if (entries.empty() && !has_adopted_records_) return;
    // Appending keeps a run that commits n files one at a time at O(n), not O(n²).
    const fs::path path = directory_ / manifest_file_name;
    const bool is_appended = std::exchange(is_appendable_, false) && !has_adopted_records_;
    if (!is_appended) {
        write_file(path, format_manifest(data_));
    } else if (!(std::ofstream(path, std::ios::binary | std::ios::app) << entries << std::flush)) {
        throw Error(path, "cannot write: " + get_errno_message());
    }
    is_dirty_ |= is_appended;
    is_appendable_ = true;
    has_adopted_records_ = false;
}

void OutputManifest::set_records(const std::map<std::string, OutputRecord>& records) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [name, record] : records) is_dirty_ |= std::exchange(data_.files[name], record) != record;
}

void OutputManifest::remove_output(const std::string& name, std::vector<std::string>& warnings) {
    const fs::path path = directory_ / name;
    const FileState state = get_status(name).state;
    if (state == FileState::foreign || options_.inputs->contains(path)) return;
    if ((state == FileState::edited && !options_.force) || is_read_only(path)) {
        warnings.push_back(std::format("{}: is no longer an output, and was kept because it is {}", path.string(),
                                       state == FileState::edited ? "edited" : "read-only"));
        return;
    }
    if (state == FileState::unverified) warnings.push_back(back_up(name));
    std::error_code error_code;
    if (fs::remove(path, error_code); error_code) throw Error(path, "cannot remove: " + error_code.message());
    remove_empty_directories(directory_, fs::path(name).parent_path());
    const std::scoped_lock lock(mutex_);
    data_.files.erase(name);
    is_dirty_ = true;
}

void OutputManifest::remove(const std::string& name) {
    std::vector<std::string> warnings;
    remove_output(name, warnings);
}

std::vector<std::string> OutputManifest::remove_stale_files(const std::string& owner,
                                                            const std::function<bool(const std::string&)>& is_current) {
    std::vector<std::string> stale_names;
    {
        const std::scoped_lock lock(mutex_);
        for (const auto& [name, record] : data_.files) {
            if (record.owner == owner && !(is_current && is_current(name))) stale_names.push_back(name);
        }
    }
    std::vector<std::string> warnings;
    for (const std::string& name : stale_names) remove_output(name, warnings);
    return warnings;
}

BatchMembers OutputManifest::get_batch_members(const std::string& batch_id) const {
    const std::scoped_lock lock(mutex_);
    const auto found = data_.batches.find(batch_id);
    return found != data_.batches.end() ? found->second : BatchMembers();
}

void OutputManifest::add_batch_members(const std::string& batch_id, const BatchMembers& members) {
    const std::scoped_lock lock(mutex_);
    const auto previous_batches = data_.batches;
    for (auto& [other_id, other_members] : data_.batches) {
        std::erase_if(other_members, [&](const auto& entry) { return members.contains(entry.first); });
    }
    data_.batches[batch_id].insert_range(members);
    std::erase_if(data_.batches, [](const auto& batch) { return batch.second.empty(); });
    is_dirty_ |= data_.batches != previous_batches;
}

std::vector<std::string> OutputManifest::remove_batch_member(const std::string& batch_id, const BatchMember& member) {
    {
        const std::scoped_lock lock(mutex_);
        data_.batches[batch_id].erase(member);
        std::erase_if(data_.batches, [](const auto& batch) { return batch.second.empty(); });
        is_dirty_ = true;
    }
    std::error_code error_code;
    if (fs::equivalent(directory_ / member.directory, directory_, error_code))
        return remove_unedited_owner(member.owner);
    std::vector<std::string> messages = open_subdirectory(member.directory)->remove_unedited_owner(member.owner);
    remove_empty_directories(directory_, member.directory);
    return messages;
}

std::vector<std::string> OutputManifest::remove_unedited_owner(const std::string& owner) {
    std::vector<std::string> names;
    for (const auto& [name, record] : data_.files) {
        if (record.owner != owner) continue;
        names.push_back(name);
        // An edited material file is useless without its maps, so one edit keeps them all.
        if (options_.force || get_status(name).state != FileState::edited) continue;
        return {std::format("{}: is a stale output, and was kept because {} is edited", directory_.string(), name)};
    }
    if (names.empty()) return {};
    std::vector<std::string> messages{
        std::format("{}: removed stale outputs: {}", directory_.string(), join(names, ", "))};
    messages.append_range(remove_stale_files(owner));
    return messages;
}

}  // namespace relief
