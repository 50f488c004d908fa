// `.relief-batch`: a disposable cache in a batch's output directory, with which the next run skips unchanged materials.
#pragma once

#include "pipeline/bake/bake_migration.hpp"

namespace relief {

struct BatchEntry {
    std::string input_hash;  ///< of the sources' contents and the options
    DetectedParameters parameters;
    std::vector<std::string> file_names;  ///< in the material's output directory; the main output is last
    std::vector<std::string> file_hashes;
    std::string thumbnail;  ///< a JPEG file
};

/// Both maps are keyed by material name.
struct BatchRecord {
    std::map<std::string, BatchEntry> entries;
    std::map<std::string, LegacyBatchEntry> legacy_entries;  ///< from a format 1 file, until they are rebaked
};

/// Empty if the file is missing, corrupt or of a newer format.
BatchRecord read_batch_record(const std::filesystem::path& directory);

void write_batch_record(const std::filesystem::path& directory, const BatchRecord& record);

struct SourceSummary {
    std::string input_hash;
    int max_dimension = 0;  ///< of the source images, in texels
};

/// Reads the material's files.
SourceSummary summarize_source(const MaterialSource& source, const BakeOptions& options);

}  // namespace relief
