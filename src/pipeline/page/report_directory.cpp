#include "pipeline/page/report_directory.hpp"

#include <fstream>

namespace relief {
namespace fs = std::filesystem;
namespace {

const std::string page_name = "index.html";

/// Release 0.1.0 wrote no manifest. Its pages are recognized by their content security policy.
bool is_legacy_page(const fs::path& path) {
    std::string head(1024, '\0');
    std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
    return head.contains("default-src 'none'; img-src data: blob:; style-src 'unsafe-inline'; script-src");
}

}  // namespace

ReportDirectory::ReportDirectory(const fs::path& directory, const std::string& command, std::string json_name,
                                 OutputOptions options, const Progress& progress)
    : manifest_(directory, std::move(options), progress),
      transaction_(manifest_, command),
      json_name_(std::move(json_name)) {
    std::error_code error_code;
    const bool is_legacy = fs::exists(get_json_path(), error_code) && is_legacy_page(get_page_path());
    for (const std::string& name : {page_name, json_name_}) {
        if (is_legacy) manifest_.adopt_unverified(command, name);
        transaction_.check_writable(name);
    }
}

fs::path ReportDirectory::get_page_path() const {
    return manifest_.get_directory() / page_name;
}

fs::path ReportDirectory::get_json_path() const {
    return manifest_.get_directory() / json_name_;
}

std::vector<std::string> ReportDirectory::write(std::string_view page, std::string_view json) {
    transaction_.write(json_name_, json);
    transaction_.write(page_name, page);
    return transaction_.commit();
}

}  // namespace relief
