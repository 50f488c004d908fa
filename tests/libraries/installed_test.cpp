// Tests each installation method from outside the source tree, using the examples in docs/libraries.md.
#include "base/files.hpp"
#include "fixtures/cone_reference.hpp"
#include "fixtures/surfaces.hpp"
#include "heightfield/normal_image.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;

const fs::path build_directory = get_relief_executable().parent_path().parent_path();

class Installed : public testing::Test {
protected:
    void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
        GTEST_SKIP() << "executables built without AddressSanitizer cannot load these libraries";
#endif
        write_image(temp_directory / "wall/wall_normal.png", to_image(make_normal_map(48, 48, make_waves(48, 48))));
        const std::string page = read_file(get_source_path("docs/libraries.md"));
        for (const std::string fence : {"```cmake\n", "```cpp\n", "```c\n", "```python\n"}) {
            for (std::size_t offset = page.find(fence); offset != std::string::npos;
                 offset = page.find(fence, offset)) {
                offset += fence.size();
                const std::string code = page.substr(offset, page.find("```", offset) - offset);
                const std::size_t name_offset = code.find(' ') + 1;  // the first line is a comment that names the file
                temp_directory.write(code.substr(name_offset, code.find('\n') - name_offset), code);
            }
        }
    }

    std::string run_checked(const std::vector<std::string>& command, std::vector<std::string> environment = {}) {
        environment.push_back("RELIEF_CACHE=" + (temp_directory / "cache").string());
        const ProcessResult process =
            run_program(command, {.working_directory = temp_directory.path(), .environment = environment});
        EXPECT_EQ(process.exit_code, 0) << command[0] << '\n' << process.out << process.err;
        return process.out;
    }

    fs::path build_package(const std::string& kind) {
        const std::string line = run_checked({get_source_path("scripts/package"), build_directory, kind});
        return line.substr(0, line.find('\n'));
    }

    void expect_baked() {
        const ConeMap map = read_cone_map(temp_directory / "baked/cone.png");
        EXPECT_LT(compute_height_error(map.heights, make_height_field(48, 48, make_waves(48, 48)).heights), 1);
        EXPECT_EQ(count_cone_mismatches(map.heights, map.options, map.cones), 0);
    }

    /// Expects wall.png to equal the output of the build tree's executable.
    void expect_rendered_image() {
        run_checked(
            {get_relief_executable(), "render", "baked/material.toml", "-o", "expected.png", "--size", "320x180"});
        const Image image = read_image(temp_directory / "wall.png");
        EXPECT_TRUE(image == read_image(temp_directory / "expected.png"));
        EXPECT_GT(image.at(160, 90, 1), 0.05);
    }

    void expect_bake_and_render(const fs::path& program) {
        run_checked({program, "bake", "wall", "-o", "baked"});
        expect_baked();
        run_checked({program, "render", "baked/material.toml", "-o", "wall.png", "--size", "320x180"});
        expect_rendered_image();
    }

    TempDirectory temp_directory;
};

TEST_F(Installed, Tarball) {
    run_checked({"tar", "-xf", build_package("--tarball"), "--strip-components=1"});
    expect_bake_and_render(temp_directory / "bin/relief");
    EXPECT_TRUE(fs::exists(temp_directory / "licenses/libtbb12") &&
                fs::exists(temp_directory / "licenses/fonts-inter"));
    const std::string libraries = run_checked({"ldd", "bin/relief"});
    EXPECT_THAT(libraries, HasSubstr("libtbb.so.12 => " + temp_directory.path().string()));
}

/// Extracts the package instead of installing it, so that the system is not modified.
TEST_F(Installed, DebianPackage) {
    const fs::path deb = build_package("--deb");
    run_checked({"dpkg-deb", "--extract", deb, "."});
    expect_bake_and_render(temp_directory / "usr/bin/relief");
    EXPECT_TRUE(fs::exists(temp_directory / "usr/lib/cmake/Relief/ReliefConfig.cmake"));
    const std::string depends = run_checked({"dpkg-deb", "--field", deb, "Depends"});
    EXPECT_THAT(depends, AllOf(HasSubstr("libtbb12"), HasSubstr("libvulkan1")));
    run_checked({"dpkg-checkbuilddeps", "-I", "-d", depends, "/dev/null"});
}

TEST_F(Installed, CMakeProject) {
    run_checked({"cmake", "--install", build_directory, "--prefix", temp_directory / "original prefix"});
    fs::rename(temp_directory / "original prefix", temp_directory / "moved");
    run_checked({"cmake", "-B", "out", "-G", "Ninja", "-DCMAKE_PREFIX_PATH=" + (temp_directory / "moved").string()});
    run_checked({"cmake", "--build", "out", "-j", "2"});
    EXPECT_THAT(run_checked({"out/bake"}), HasSubstr("48 x 48 cones"));
    expect_baked();
    run_checked({"out/render"});
    expect_rendered_image();
    // The closest texel of the 3 × 3 neighborhood is 16 texels from the spike, in a map of 64.
    EXPECT_EQ(run_checked({"out/plugin"}), "cone ratio 0.25\n");
    EXPECT_THAT(run_checked({"ldd", "out/bake"}), AllOf(HasSubstr("moved/lib"), testing::Not(HasSubstr("vulkan"))));
}

TEST_F(Installed, PipFromGit) {
    const std::string repository = temp_directory / "repository";
    run_checked({"git", "init", "-q", repository});
    const auto run_git = [&](std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(),
                         {"git", "-C", get_source_path(""), "--git-dir", repository + "/.git", "--work-tree", "."});
        run_checked(arguments);
    };
    run_git({"add", "--all"});
    run_git({"-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false", "commit", "-q", "-m", "All"});
    run_checked({"/usr/bin/python3", "-m", "venv", "--system-site-packages", "--without-pip", "env"});
    // Matching this build's options makes every compilation a ccache hit.
    const bool is_strict = read_file(build_directory / "CMakeCache.txt").contains("RELIEF_WERROR:BOOL=ON");
    run_checked(
        {"env/bin/python", "-m", "pip", "install", "--no-index", "--no-build-isolation", "git+file://" + repository},
        {"TMPDIR=" + temp_directory.path().string(), "CCACHE_BASEDIR=" + temp_directory.path().string(),
         std::string("CMAKE_ARGS=-DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DRELIEF_WERROR=") + (is_strict ? "ON" : "OFF")});
    EXPECT_THAT(run_checked({"env/bin/python", "example.py"}), HasSubstr("green up"));
    expect_baked();
    run_checked({"env/bin/python", "-B", get_source_path("tests/libraries/python_test.py"), get_relief_executable()});
}

}  // namespace
}  // namespace relief::test
