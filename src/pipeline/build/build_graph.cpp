#include "pipeline/build/build_graph.hpp"

#include <algorithm>
#include <chrono>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/output_transaction.hpp"
#include "base/paths.hpp"
#include "base/temp_file_set.hpp"
#include "pipeline/assets/derived_data_cache.hpp"

namespace relief {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

void fields(auto& archive, FileState& value) {
    archive(value.path, value.stamp, value.hash);
}
void fields(auto& archive, StepRecord& value) {
    archive(value.key, value.inputs, value.outputs, value.dependencies, value.result);
}

namespace {

const std::string output_owner = "build";
/// A cache of the steps. Release 0.1.0 had no manifest, and appended the list of its outputs to this file.
constexpr std::string_view records_name = ".relief-build";
constexpr std::string_view legacy_lock_name = ".relief-build.lock";

/// A directory hashes as the sorted names in it, without hidden files, which no step reads.
std::string hash_path(const fs::path& path) {
    std::error_code error_code;
    if (fs::is_regular_file(path, error_code)) return hash_file(path);
    if (!fs::is_directory(path, error_code)) return "missing";
    std::vector<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(path, error_code)) {
        if (std::string name = entry.path().filename().string(); !name.starts_with('.'))
            names.push_back(std::move(name));
    }
    std::ranges::sort(names);
    return hash_bytes(serialize(names));
}

/// Invalidates a recent stamp: a second change within the file system's time resolution (2 s on FAT) would not alter
/// it.
FileStat invalidate_if_recent(const FileStat& stamp) {
    const auto age =
        std::chrono::system_clock::now().time_since_epoch() - std::chrono::nanoseconds(stamp.change_time_ns);
    return age > 2s ? stamp : FileStat{.size = -1};
}

/// A first build that was killed can leave subdirectories that are empty, or hold only its hidden temporary files.
bool contains_visible_file(const fs::path& directory) {
    std::error_code error_code;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, error_code)) {
        if (entry.path().filename().string().starts_with('.')) continue;
        if (!fs::is_directory(entry.symlink_status(error_code)) || contains_visible_file(entry.path())) return true;
    }
    return false;
}

/// Asset patterns skip the output directory, so building into a directory of sources would hide them.
void check_output_directory(const OutputManifest& manifest) {
    const fs::path& directory = manifest.get_directory();
    std::error_code error_code;
    if (manifest.is_forced() || manifest.has_files(output_owner) || fs::exists(directory / records_name, error_code))
        return;
    if (contains_visible_file(directory))
        throw Error(directory, "contains files that no build wrote; choose an empty output directory, or use --force");
}

}  // namespace

std::string BuildStep::add_dependency(const std::string& cache_key, const Body& body) {
    std::string result = graph_.run(cache_key, body);
    const std::scoped_lock lock(mutex_);
    record_.dependencies.push_back(hash_bytes(cache_key));
    return result;
}

void BuildStep::write(const fs::path& output, std::string_view bytes) {
    const fs::path path = graph_.output_directory_ / output;
    FileState state{output.generic_string(), {}, hash_bytes(bytes)};
    graph_.register_output(state);
    std::error_code error_code;  // the write reports it
    fs::create_directories(path.parent_path(), error_code);
    // Constructing it removes a killed build's temporary files, even if this output is already complete.
    const auto temp_files = TempFileSet::get_shared(path.parent_path());
    OutputTransaction transaction(graph_.manifest_, output_owner);
    const bool is_written = transaction.write(state.path, bytes);
    const std::vector<std::string> warnings = transaction.commit_partial();
    state.stamp = stat_file(path);
    const std::scoped_lock lock(graph_.mutex_, mutex_);
    if (is_written) graph_.written_files_.insert(state.path);
    graph_.warnings_.insert_range(warnings);
    record_.outputs.push_back(std::move(state));
}

BuildGraph::BuildGraph(const fs::path& output_directory, fs::path root, bool force, const Progress& progress)
    : manifest_(output_directory, {force}, progress), output_directory_(output_directory), root_(std::move(root)) {
    check_output_directory(manifest_);
    read_records();
}

/// The file is a hash followed by its payload. If it is corrupt or of another version, every step runs.
void BuildGraph::read_records() {
    std::error_code error_code;
    if (!fs::exists(output_directory_ / records_name, error_code)) return;
    const std::string bytes = read_file(output_directory_ / records_name);
    const std::string_view payload = std::string_view(bytes).substr(std::min(bytes.size(), hash_bytes("").size()));
    if (!bytes.starts_with(hash_bytes(payload))) return;
    int version = 0;
    std::vector<StepRecord> records;
    std::string root_hash;
    const std::string_view legacy_tail = deserialize(payload, version, root_hash, records);
    const bool has_manifest = manifest_.has_files(output_owner);
    if (!has_manifest) {
        for (const StepRecord& record : records) {
            for (const FileState& output : record.outputs) manifest_.adopt(output_owner, output.path, {output.hash});
        }
        std::vector<std::string> legacy_outputs;
        if (!legacy_tail.empty()) deserialize(legacy_tail, legacy_outputs);
        for (const std::string& name : legacy_outputs) manifest_.adopt_unverified(output_owner, name);
        fs::remove(output_directory_ / legacy_lock_name, error_code);
    }
    if (version != derived_data_version || root_hash != hash_bytes(root_.string()) || !has_manifest ||
        manifest_.is_forced())
        return;
    for (StepRecord& record : records) {
        for (FileState& input : record.inputs) input.path = (input.path.empty() ? root_ : root_ / input.path).string();
        Node& node = nodes_[record.key];
        node.record = std::move(record);
    }
}

BuildGraph::Node& BuildGraph::get_node(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    return nodes_[key];
}

void BuildGraph::register_output(const FileState& output) {
    const std::scoped_lock lock(mutex_);
    if (output_hashes_.try_emplace(output.path, output.hash).first->second != output.hash) {
        throw Error(output_directory_ / output.path, "would be built from two different sources; rename one of them");
    }
}

bool BuildGraph::is_unchanged(FileState& file, const fs::path& path, bool is_input) {
    FileStat stamp = stat_file(path);
    if (stamp == file.stamp) return true;
    if (is_input) stamp = invalidate_if_recent(stamp);
    try {
        if (hash_path(path) != file.hash) return false;
    } catch (const Error&) {
        return false;
    }
    if (stamp != file.stamp) is_dirty_ = true;
    file.stamp = stamp;
    return true;
}

/// The caller holds the node's mutex.
bool BuildGraph::is_up_to_date(Node& node) {
    if (node.was_up_to_date) return *node.was_up_to_date;
    const auto is_dependency_up_to_date = [&](const std::string& key) {
        Node& dependency = get_node(key);
        const std::scoped_lock lock(dependency.mutex);
        return is_up_to_date(dependency);
    };
    node.was_up_to_date =
        node.record &&
        std::ranges::all_of(node.record->inputs,
                            [&](FileState& state) { return is_unchanged(state, state.path, true); }) &&
        std::ranges::all_of(
            node.record->outputs,
            [&](FileState& state) { return is_unchanged(state, output_directory_ / state.path, false); }) &&
        std::ranges::all_of(node.record->dependencies, is_dependency_up_to_date);
    if (!*node.was_up_to_date) node.record.reset();
    return *node.was_up_to_date;
}

void BuildGraph::execute(Node& node, const std::string& key, const BuildStep::Body& body) {
    is_dirty_ = true;
    BuildStep step(*this);
    try {
        step.record_.result = body(step);
        step.record_.key = key;
        for (const auto& [file, stamp] : step.tracker.get_files()) {
            if (is_within(file, output_directory_)) {
                if (std::error_code error_code; fs::is_directory(file, error_code)) continue;
                throw Error(file, "is in the output directory, so it cannot be a source");
            }
            FileState& input =
                step.record_.inputs.emplace_back(file.string(), invalidate_if_recent(stamp), hash_path(file));
            if (stat_file(file) != stamp) input.hash = "changed while it was read";
        }
        node.record = std::move(step.record_);
        const std::scoped_lock lock(mutex_);
        warnings_.insert(step.tracker.get_warnings().begin(), step.tracker.get_warnings().end());
    } catch (const Error& error) {
        node.error = error.what();
        const std::scoped_lock lock(mutex_);
        errors_.insert(error.what());
    }
    node.ran = true;
}

std::string BuildGraph::run(const std::string& cache_key, const BuildStep::Body& body, bool* ran) {
    const std::string key = hash_bytes(cache_key);
    Node& node = get_node(key);
    const std::scoped_lock lock(node.mutex);
    if (!node.ran && !is_up_to_date(node)) execute(node, key, body);
    if (node.error) throw Error(*node.error);
    if (ran != nullptr) *ran = node.ran;
    try {
        mark_reachable(node);
    } catch (const Error& error) {
        const std::scoped_lock errors_lock(mutex_);
        errors_.insert(error.what());
        throw;
    }
    return node.record->result;
}

/// The caller holds the node's mutex. An up-to-date step does not run, so its dependencies are marked here.
void BuildGraph::mark_reachable(Node& node) {
    if (node.is_reachable) return;
    for (const FileState& output : node.record->outputs) register_output(output);
    for (const std::string& key : node.record->dependencies) {
        Node& dependency = get_node(key);
        const std::scoped_lock lock(dependency.mutex);
        mark_reachable(dependency);
    }
    node.is_reachable = true;
}

std::set<std::string> BuildGraph::get_inputs() const {
    std::set<std::string> files;
    for (const auto& [key, node] : nodes_) {
        if (!node.is_reachable) continue;
        for (const FileState& input : node.record->inputs) files.insert(input.path);
    }
    return files;
}

void BuildGraph::finish(bool complete) {
    std::vector<StepRecord> records;
    for (const auto& [key, node] : nodes_) {
        // An unchecked step may depend on one that has since run, so its record is dropped.
        if (node.is_reachable || (!complete && node.record && node.was_up_to_date)) records.push_back(*node.record);
    }
    if (!is_dirty_ && records.size() == nodes_.size()) return;

    if (complete) {
        const auto is_current = [&](const std::string& name) { return output_hashes_.contains(name); };
        warnings_.insert_range(manifest_.remove_stale_files(output_owner, is_current));
    }
    // Build directories are shipped, so the file names the source root only by its hash.
    const std::string root_prefix = (root_ / "").string();
    for (StepRecord& record : records) {
        for (FileState& input : record.inputs) {
            if (input.path.starts_with(root_prefix) || input.path == root_.string())
                input.path.erase(0, root_prefix.size());
        }
    }
    const std::string payload = serialize(derived_data_version, hash_bytes(root_.string()), records);
    write_file(output_directory_ / records_name, hash_bytes(payload) + payload, Durability::unsynced);
}

}  // namespace relief
