// An incremental build graph: a step runs only if one of its inputs, outputs or dependencies has changed. The graph is
// discovered by running it, and stored in the output directory for the next build.
#pragma once

#include <atomic>
#include <functional>
#include <set>

#include "base/output_manifest.hpp"
#include "material/dependency_tracker.hpp"
#include "relief/progress.hpp"

namespace relief {

/// An unchanged `stamp` avoids hashing the file.
struct FileState {
    std::string path;
    FileStat stamp;
    std::string hash;
};

struct StepRecord {
    std::string key;
    std::vector<FileState> inputs;
    std::vector<FileState> outputs;  ///< paths are relative to the output directory
    std::vector<std::string> dependencies;
    std::string result;
};

class BuildGraph;

/// Records what a running step reads, writes and depends on. Thread safe.
class BuildStep {
public:
    /// Returns a short serialized result for dependent steps.
    using Body = std::function<std::string(BuildStep&)>;

    explicit BuildStep(BuildGraph& graph) : graph_(graph) {}

    /// Returns the result of the step with this key, which runs at most once in a build. Rethrows its Error.
    std::string add_dependency(const std::string& cache_key, const Body& body);

    /// Writes a file atomically through the manifest. `output` is relative to the output directory.
    void write(const std::filesystem::path& output, std::string_view bytes);

    DependencyTracker tracker;

private:
    friend BuildGraph;

    BuildGraph& graph_;
    std::mutex mutex_;
    StepRecord record_;
};

class BuildGraph {
public:
    /// Locks `output_directory`. Without `force`, throws if it is neither empty nor an earlier build's. Stored steps
    /// are reused only if the source `root` is the same.
    BuildGraph(const std::filesystem::path& output_directory, std::filesystem::path root, bool force,
               const Progress& progress);

    /// Runs a root step. `ran` is set to whether `body` was called.
    std::string run(const std::string& cache_key, const BuildStep::Body& body, bool* ran = nullptr);

    /// Removes an output, unless it was edited.
    void remove_output(const std::string& name) { manifest_.remove(name); }

    /// Stores the graph. If the build is `complete`, also removes the stale outputs of earlier builds.
    void finish(bool complete);

    /// The distinct messages of the steps that failed.
    [[nodiscard]] const std::set<std::string>& get_errors() const { return errors_; }
    /// The warnings of the steps that ran.
    [[nodiscard]] const std::set<std::string>& get_warnings() const { return warnings_; }
    /// The outputs whose contents changed.
    [[nodiscard]] const std::set<std::string>& get_written_files() const { return written_files_; }
    [[nodiscard]] std::set<std::string> get_inputs() const;

private:
    friend BuildStep;

    struct Node {
        std::mutex mutex;  ///< held while the step is checked or runs; the graph is acyclic, so it cannot deadlock
        std::optional<StepRecord> record;
        std::optional<bool> was_up_to_date;
        bool ran = false;
        bool is_reachable = false;  ///< reachable from a root of this build
        std::optional<std::string> error;
    };

    Node& get_node(const std::string& key);
    bool is_up_to_date(Node& node);
    bool is_unchanged(FileState& file, const std::filesystem::path& path, bool is_input);
    void register_output(const FileState& output);
    void execute(Node& node, const std::string& key, const BuildStep::Body& body);
    void mark_reachable(Node& node);
    void read_records();

    OutputManifest manifest_;
    std::filesystem::path output_directory_;
    std::filesystem::path root_;
    std::mutex mutex_;
    std::map<std::string, Node> nodes_;
    std::map<std::string, std::string> output_hashes_;  ///< the hash of each output of this build
    std::set<std::string> errors_;
    std::set<std::string> warnings_;
    std::set<std::string> written_files_;
    std::atomic<bool> is_dirty_ = false;
};

}  // namespace relief
