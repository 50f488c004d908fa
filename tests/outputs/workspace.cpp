#include "outputs/workspace.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <regex>

#include "base/files.hpp"
#include "relief/image.hpp"

namespace relief::test {
namespace fs = std::filesystem;

FileContents read_tree(const fs::path& directory) {
    FileContents contents;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
        const std::string name = entry.path().lexically_relative(directory);
        if (entry.is_regular_file() && !("/" + name).contains("/.")) contents[name] = read_file(entry);
    }
    return contents;
}

void Workspace::write_heights(const std::string& name, int variant) const {
    constexpr int size = 32;
    constexpr double step = 2 * std::numbers::pi / size;
    Image image(size, size, 1);
    for (int y = 0; y < size; ++y) {
        for (int x = 0; x < size; ++x)
            image.row(y)[x] = 128 + 100 * std::sin((variant + 1) * step * x) * std::cos(step * y);
    }
    write_image(root / name, image);
}

void Workspace::write_color(const std::string& name, int value) const {
    Image image(32, 32, 3);
    std::ranges::fill(image.bytes, value);
    write_image(root / name, image);
}

std::string Workspace::read(const std::string& name) const {
    return read_file(root / name);
}

bool Workspace::exists(const std::string& name) const {
    return fs::exists(root / name);
}

void Workspace::edit(const std::string& name, const std::string& pattern, const std::string& replacement) const {
    const std::string text = read(name);
    const std::regex expression(pattern);
    ASSERT_TRUE(std::regex_search(text, expression)) << pattern << " in " << text;
    root.write(name, std::regex_replace(text, expression, replacement, std::regex_constants::format_first_only));
}

ProcessResult Workspace::run(const Arguments& arguments) const {
    return run_relief(arguments, {.working_directory = root.path()});
}

std::string Workspace::run_successfully(const Arguments& arguments) const {
    const ProcessResult result = run(arguments);
    EXPECT_EQ(result.exit_code, 0) << result.err;
    return result.err;
}

}  // namespace relief::test
