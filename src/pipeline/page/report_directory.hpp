#pragma once

#include "base/output_transaction.hpp"

namespace relief {

/// The output directory of a report, which consists of index.html and one JSON file.
class ReportDirectory {
public:
    /// Locks `directory`, and throws if `command` may not write the two files, before the report is computed.
    ReportDirectory(const std::filesystem::path& directory, const std::string& command, std::string json_name,
                    OutputOptions options, const Progress& progress);

    [[nodiscard]] std::filesystem::path get_page_path() const;
    [[nodiscard]] std::filesystem::path get_json_path() const;

    /// Returns the warnings of OutputTransaction::commit().
    std::vector<std::string> write(std::string_view page, std::string_view json);

private:
    OutputManifest manifest_;
    OutputTransaction transaction_;
    std::string json_name_;
};

}  // namespace relief
