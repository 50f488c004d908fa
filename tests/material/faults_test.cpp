// However a bake is interrupted, the sources are unchanged, no partial output looks complete, and a rerun succeeds.
#include <array>
#include <chrono>
#include <csignal>
#include <random>
#include <thread>

#include <unistd.h>

#include "base/files.hpp"
#include "fixtures/surfaces.hpp"
#include "heightfield/normal_image.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;
using FileContents = std::map<std::string, std::string>;

/// Excludes hidden files, which no reader opens.
FileContents read_directory(const fs::path& directory) {
    FileContents contents;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
        const std::string name = entry.path().filename();
        if (!name.starts_with('.')) contents[name] = read_file(entry);
    }
    return contents;
}

class BakeFaults : public testing::Test {
protected:
    BakeFaults() {
        write_image(input_directory / "wall_normal.png", to_image(make_normal_map(64, 64, make_waves(64, 64))));
        write_image(input_directory / "wall_color.png", Image(64, 64, 3));
        sources = read_directory(input_directory);
    }

    void TearDown() override { EXPECT_EQ(read_directory(input_directory), sources); }

    /// `command_prefix` is a wrapper command that runs Relief under some restriction.
    ProcessResult bake(std::vector<std::string> command_prefix = {}, const char* size = "64",
                       const RunOptions& options = {}) {
        command_prefix.insert(command_prefix.end(), {get_relief_executable(), "bake", input_directory, "-o",
                                                     output_directory, "--max-size", size});
        return run_program(command_prefix, options);
    }

    FileContents bake_and_read(const char* size) {
        EXPECT_EQ(bake({}, size).exit_code, 0);
        return read_directory(output_directory);
    }

    TempDirectory temp_directory;
    fs::path input_directory = temp_directory / "in";
    fs::path output_directory = temp_directory / "out";
    FileContents sources;
};

TEST_F(BakeFaults, OutputStaysConsistentAfterRandomSigkill) {
    const std::array sizes{"64", "48"};
    const std::array complete_outputs{bake_and_read(sizes[0]), bake_and_read(sizes[1])};
    const double seconds = bake().seconds;
    std::mt19937 random(1);
    int killed_count = 0;
    for (int run = 0; killed_count < 100 && run < 1000; ++run) {
        const auto kill_process = [&](int process) {
            // Writing is a small fraction of a bake's time, so half of the runs are killed only once it has begun.
            const auto initial_write_time = fs::last_write_time(output_directory);
            const auto start = std::chrono::steady_clock::now();
            const std::chrono::duration<double> delay(std::uniform_real_distribution(0.0, seconds)(random));
            if (run % 4 < 2) std::this_thread::sleep_for(delay);
            while (run % 4 >= 2 && fs::last_write_time(output_directory) == initial_write_time &&
                   std::chrono::steady_clock::now() - start < 9 * delay) {
                std::this_thread::yield();
            }
            kill(process, SIGKILL);
        };
        killed_count += bake({}, sizes[run % 2], {.on_spawn = kill_process}).exit_code == 128 + SIGKILL ? 1 : 0;
        const FileContents actual = read_directory(output_directory);
        const bool is_marked_incomplete = !actual.at("material.toml").contains("[maps]");
        ASSERT_TRUE(actual == complete_outputs[0] || actual == complete_outputs[1] || is_marked_incomplete)
            << "run " << run;
    }
    EXPECT_EQ(killed_count, 100);
    EXPECT_EQ(bake_and_read(sizes[0]), complete_outputs[0]);
    EXPECT_EQ(std::distance(fs::directory_iterator(output_directory), {}), std::ssize(complete_outputs[0]) + 1)
        << "the outputs and the manifest";
}

TEST_F(BakeFaults, ShowsProgressOnTtyAndCtrlCWritesNothing) {
    const fs::path large = temp_directory / "large_normal.tga";
    write_image(large, to_image(crop_wrapped(make_normal_map(64, 64, make_waves(64, 64)), 0, 0, 2048, 2048)));
    const ProcessResult result = run_program({"/usr/bin/python3", "-c", R"(import os, pty, sys
child, terminal = pty.fork()
if child == 0: os.execv(sys.argv[1], sys.argv[1:])
output = b""
while b"%" not in output: output += os.read(terminal, 99)
os.write(terminal, b"\3")
print(output, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])))",
                                              get_relief_executable(), "bake", large, "-o", output_directory});
    EXPECT_THAT(result.out, testing::ContainsRegex("\\[ +\\] +0%.* 130")) << result.err;
    EXPECT_FALSE(fs::exists(output_directory));
}

/// RLIMIT_FSIZE makes a write fail like a full disk, and needs no privileges.
TEST_F(BakeFaults, FullDiskPreservesPreviousOutput) {
    const std::vector<std::string> file_size_limit{"prlimit", "--fsize=2000"};
    expect_error(bake(file_size_limit), "cone.png", "cannot write");
    EXPECT_FALSE(fs::exists(output_directory));
    const FileContents previous = bake_and_read("48");
    expect_error(bake(file_size_limit), "cone.png", "cannot write");
    EXPECT_EQ(read_directory(output_directory), previous);
    EXPECT_EQ(std::distance(fs::directory_iterator(output_directory), {}), std::ssize(previous) + 1)
        << "the outputs and the manifest";
}

TEST_F(BakeFaults, FullDiskStillReportsBatchFailures) {
    for (const char* name : {"a", "b"})
        fs::copy(input_directory / "wall_normal.png", temp_directory / (std::string(name) + "_n.png"));
    expect_error(run_program({"prlimit", "--fsize=2000", get_relief_executable(), "bake", temp_directory.path(), "-o",
                              output_directory}),
                 "contact-sheet.png", "3 of 3 materials failed");
}

TEST_F(BakeFaults, BakingAndExportingNeedNoVulkanDriver) {
    const RunOptions no_driver{.environment = {"VK_ICD_FILENAMES=" + (temp_directory / "absent.json").string()}};
    EXPECT_EQ(bake({}, "64", no_driver).exit_code, 0);
    EXPECT_EQ(run_relief({"export", output_directory, "--to", "hlsl", "-o", temp_directory / "exported"}, no_driver)
                  .exit_code,
              0);
    expect_error(
        run_relief({"cone", input_directory / "wall_color.png", "-o", output_directory / "a.png", "--device", "gpu"},
                   no_driver),
        "Vulkan", "driver");
}

TEST_F(BakeFaults, ReportsReadOnlyOutput) {
    std::vector<std::string> drop_privileges;
    if (geteuid() == 0) drop_privileges = {"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"};
    const FileContents previous = bake_and_read("48");
    fs::permissions(output_directory, fs::perms::owner_write, fs::perm_options::remove);
    expect_error(bake(drop_privileges), output_directory, "Permission denied");
    fs::permissions(output_directory, fs::perms::owner_write, fs::perm_options::add);
    EXPECT_EQ(read_directory(output_directory), previous);
}

/// The file is a sparse 1 TiB, so reading all of it would exhaust memory.
TEST_F(BakeFaults, RejectsOversizedImageFromHeader) {
    const fs::path file =
        temp_directory.write("huge_normal.tga", encode_image(Image(1, 1, 3), "a.tga").replace(12, 4, 4, '\xff'));
    fs::resize_file(file, std::uintmax_t{1} << 40);
    expect_error(run_relief({"bake", file, "-o", output_directory}), "huge_normal.tga", "too large: 65535 x 65535");
    expect_error(run_relief({"convert", file, output_directory / "a.png"}), "huge_normal.tga",
                 "too large: 65535 x 65535");
}

}  // namespace
}  // namespace relief::test
