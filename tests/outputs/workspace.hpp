// A directory of small sources, in which tests run commands as a user would.
#pragma once

#include <map>

#include "support/testing.hpp"

namespace relief::test {

using Arguments = std::vector<std::string>;
using FileContents = std::map<std::string, std::string>;

/// The regular files below `directory`, by relative path. Hidden files are left out.
FileContents read_tree(const std::filesystem::path& directory);

class Workspace : public testing::Test {
protected:
    /// Writes a tiling height map; each `variant` is a different one.
    void write_heights(const std::string& name, int variant = 0) const;
    void write_color(const std::string& name, int value) const;
    [[nodiscard]] std::string read(const std::string& name) const;
    [[nodiscard]] bool exists(const std::string& name) const;
    /// Replaces the first match of the regular expression `pattern`, which must occur.
    void edit(const std::string& name, const std::string& pattern, const std::string& replacement) const;

    [[nodiscard]] ProcessResult run(const Arguments& arguments) const;
    /// Expects exit status 0, and returns standard error.
    std::string run_successfully(const Arguments& arguments) const;

    TempDirectory root;
};

}  // namespace relief::test
