// Checks the manual and --help against the program: their example commands run, and their links resolve.
#include <algorithm>
#include <regex>
#include <set>
#include <sstream>

#include "apps/demo/stone.hpp"
#include "base/files.hpp"
#include "heightfield/normal_image.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;

std::vector<fs::path> list_files(const char* directory, const std::set<fs::path>& extensions) {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(get_source_path(directory))) {
        if (extensions.contains(entry.path().extension())) files.push_back(entry.path());
    }
    std::ranges::sort(files);
    return files;
}

std::vector<fs::path> list_pages() {
    std::vector<fs::path> pages = list_files("docs", {".md"});
    pages.insert(pages.end(), {get_source_path("README.md"), get_source_path("CHANGELOG.md")});
    return pages;
}

/// Returns capture group 1 of every match, searching line by line.
std::vector<std::string> find_matches(const std::string& text, const std::regex& pattern) {
    std::vector<std::string> found;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        for (std::sregex_iterator match(line.begin(), line.end(), pattern), end; match != end; ++match) {
            found.push_back((*match)[1]);
        }
    }
    return found;
}

class Manual : public testing::Test {
protected:
    /// Creates small versions of the input files that the examples use.
    Manual() {
        const Stone stone = make_stone(64);
        const Image heights = to_image(integrate_normal_map(decode_normal_map(stone.normal), {}).heights);
        for (const char* subdirectory : {"Rocks007", "base/textures"})
            fs::create_directories(temp_directory / subdirectory);
        write_image(temp_directory / "Rocks007/Rocks007_Color.jpg", stone.color);
        for (const char* name :
             {"Rocks007/Rocks007_NormalGL.png", "base/textures/wall_local.tga", "brick_normal.png"}) {
            write_image(temp_directory / name, stone.normal);
        }
        for (const char* name : {"height.png", "height.exr"}) write_image(temp_directory / name, heights);
        temp_directory.write("sky.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x80\x80\x80");
        for (const char* name : {"boxes.scene.toml", "hall.scene.toml"})
            temp_directory.write(name, "[[entity]]\nmesh = 'box'\n");
        temp_directory.write("assets.toml", "assets = ['boxes.scene.toml']\n");
        temp_directory.write("london.geojson", R"({"type": "FeatureCollection", "features": [{"type": "Feature",
            "properties": {"height": 20}, "geometry": {"type": "Polygon",
            "coordinates": [[[0, 51], [0.0003, 51], [0.0003, 51.0002], [0, 51.0002], [0, 51]]]}}]})");
        run("cmake -E tar cf Rocks007_1K-JPG.zip --format=zip Rocks007");
    }

    /// Renders at a small size. `view` would block until its window closes, so its arguments are only parsed.
    void run(const std::string& command) {
        if (!executed_commands.insert(command).second) return;
        const std::string shell = R"(relief() {
            case "$* " in
            view*) "$0" "$@" --help ;;
            demo*) "$0" "$@" --no-window ;;
            new*) rm -f "$3".* && "$0" "$@" ;;
            *--pixel*) "$0" "$@" ;;
            render* | inspect*) "$0" "$@" --size 96x64 ;;
            compare*) "$0" "$@" --size 96x64 --rays 100 ;;
            *) "$0" "$@" ;;
            esac
        }
        )";
        std::string line = std::regex_replace(command, std::regex(R"(^\./run)"), "relief");
        line = std::regex_replace(line, std::regex(R"( --size \d+x\d+)"), "");
        const ProcessResult result =
            run_program({"bash", "-c", shell + line, get_relief_executable()}, {temp_directory.path()});
        EXPECT_EQ(result.exit_code, 0) << command << '\n' << result.err;
    }

    TempDirectory temp_directory;
    std::set<std::string> executed_commands;
};

TEST_F(Manual, EveryExampleCommandSucceeds) {
    const std::regex example(R"(^ *((relief|\./run) (?!test|lint|bench|package|sanitize)[a-z]+\b(?!:).*))");
    run("relief bake Rocks007 -o rocks");
    for (const fs::path& page : list_pages()) {
        for (const std::string& command : find_matches(read_file(page), example)) run(command);
    }
    EXPECT_GT(executed_commands.size(), 20);
    const std::vector<std::string> names = find_matches(run_relief({"--help"}).out, std::regex("^  ([a-z]+)  "));
    EXPECT_THAT(names, testing::Contains("bake"));
    const std::string commands_page = read_file(get_source_path("docs/commands.md"));
    for (const std::string& name : names) {
        EXPECT_THAT(commands_page, HasSubstr("| `" + name));
        const std::vector<std::string> examples = find_matches(run_relief({name, "--help"}).out, example);
        EXPECT_FALSE(examples.empty()) << name << " --help has no example";
        for (const std::string& command : examples) run(command);
    }
}

TEST(Help, SuggestsClosestCommandForTypo) {
    const ProcessResult result = run_relief({"rendr", "box"});
    EXPECT_EQ(result.exit_code, 2);
    EXPECT_THAT(result.err, HasSubstr("did you mean 'render'?"));
}

/// The heading anchors that GitHub generates.
std::set<std::string> list_anchors(const fs::path& page) {
    std::set<std::string> anchors;
    for (std::string heading : find_matches(read_file(page), std::regex("^#+ (.*)"))) {
        std::erase_if(heading, [](unsigned char c) { return c != ' ' && c != '-' && c != '_' && !std::isalnum(c); });
        for (char& c : heading) c = c == ' ' ? '-' : static_cast<char>(std::tolower(c));
        anchors.insert(heading);
    }
    return anchors;
}

TEST(ManualLinks, ResolveToExistingFilesAndAnchors) {
    int link_count = 0;
    for (const fs::path& page : list_pages()) {
        for (const std::string& link : find_matches(read_file(page), std::regex(R"(\]\((?!http)([^) ]+)\))"))) {
            ++link_count;
            const std::size_t hash = link.find('#');
            const fs::path target = hash == 0 ? page : page.parent_path() / link.substr(0, hash);
            EXPECT_TRUE(fs::exists(target)) << page << ": " << link;
            if (hash == std::string::npos || !fs::exists(target)) continue;
            EXPECT_TRUE(list_anchors(target).contains(link.substr(hash + 1))) << page << ": " << link;
        }
    }
    EXPECT_GT(link_count, 50);
}

/// CMake enforces the layers through each library's include path, which only a relative or absolute path can bypass.
TEST(Architecture, IncludesStayWithinIncludePaths) {
    const std::regex include(R"(^\s*#\s*include\s*["<]([^">]+))");
    int include_count = 0;
    for (const char* directory : {"src", "include", "shaders"}) {
        for (const fs::path& file : list_files(directory, {".cpp", ".hpp", ".h"})) {
            for (const std::string& name : find_matches(read_file(file), include)) {
                ++include_count;
                EXPECT_FALSE(name.contains("..") || name.starts_with('/')) << file << " includes " << name;
            }
        }
    }
    EXPECT_GT(include_count, 1000);
}

}  // namespace
}  // namespace relief::test
