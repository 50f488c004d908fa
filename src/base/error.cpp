#include "relief/error.hpp"

#include <format>

namespace relief {

struct Error::Details {
    std::filesystem::path file;
    int line = 0;
    std::string message;
};

Error::Error(const std::filesystem::path& file, const std::string& message)
    : std::runtime_error(std::format("{}: {}", file.string(), message)),
      details_(std::make_shared<Details>(file, 0, message)) {}

Error::Error(const std::filesystem::path& file, int line, const std::string& message)
    : std::runtime_error(std::format("{}:{}: {}", file.string(), line, message)),
      details_(std::make_shared<Details>(file, line, message)) {}

std::filesystem::path Error::get_file() const {
    return details_ ? details_->file : std::filesystem::path();
}

int Error::get_line() const {
    return details_ ? details_->line : 0;
}

std::string Error::get_message() const {
    return details_ ? details_->message : what();
}

}  // namespace relief
