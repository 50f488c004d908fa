// Exception types. Library code never prints or exits.
#pragma once

#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>

namespace relief {

/// Invalid input or a failed operation. what() is a user-facing message, which starts with the source location.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
    /// what() is "FILE: MESSAGE".
    Error(const std::filesystem::path& file, const std::string& message);
    /// what() is "FILE:LINE: MESSAGE".
    Error(const std::filesystem::path& file, int line, const std::string& message);

    /// Returns an empty path if the error has no source location.
    [[nodiscard]] std::filesystem::path get_file() const;
    /// Returns the line number in get_file(), starting at 1, or 0 if the error applies to no single line.
    [[nodiscard]] int get_line() const;
    /// Returns what() without the source location.
    [[nodiscard]] std::string get_message() const;

private:
    struct Details;
    std::shared_ptr<const Details> details_;  ///< shared, because copying an exception must not throw
};

/// Thrown when Progress::cancel is set. Not derived from Error, so that continue-on-error handlers do not catch it.
class Cancelled : public std::runtime_error {
public:
    Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace relief
