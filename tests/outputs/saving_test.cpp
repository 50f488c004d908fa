#include "base/files.hpp"
#include "material/edit_toml.hpp"
#include "outputs/workspace.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;

using Saving = Workspace;

TEST_F(Saving, KeepsPermissionsAndRespectsReadOnly) {
    const fs::path file = root.write("a.material.toml", "params.depth = 1\n");
    fs::permissions(file, fs::perms(0600));
    save_edits(file, {{"params.depth", std::vector{2.0F}}});
    EXPECT_EQ(fs::status(file).permissions(), fs::perms(0600));
    fs::permissions(file, fs::perms(0400));
    EXPECT_THAT(get_error_message([&] { save_edits(file, {{"params.depth", std::vector{3.0F}}}); }),
                HasSubstr("read-only"));
    EXPECT_EQ(read_file(file), "params.depth = 2\n");
}

TEST_F(Saving, SyncsBeforeTheRename) {
    write_color("a.png", 1);
    const ProcessResult result = run_program(
        {"strace", "-f", "-e", "trace=fsync,/^rename", get_relief_executable(), "convert", "a.png", "a.tga"},
        {.working_directory = root.path(), .environment = {"ASAN_OPTIONS=detect_leaks=0"}});
    ASSERT_EQ(result.exit_code, 0) << result.err;
    ASSERT_THAT(result.err, HasSubstr("a.tga\")"));
    EXPECT_LT(result.err.find("fsync("), result.err.find("rename"));
}

using Cache = Workspace;

TEST_F(Cache, EnforcesItsLimitAfterOneSmallRun) {
    const auto add_sparse_entry = [&](const std::string& name, int age_hours) {
        const fs::path path = root.write("cache/entries-1/" + name, "");
        fs::resize_file(path, 3ULL << 30);
        fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::hours(age_hours));
    };
    add_sparse_entry("older", 2);
    add_sparse_entry("newer", 1);
    write_color("a.png", 1);
    root.write("assets.toml", "assets = ['a.png']");
    ASSERT_EQ(run_relief({"build", "assets.toml"}, {root.path(), {"RELIEF_CACHE=cache"}}).exit_code, 0);
    EXPECT_FALSE(exists("cache/entries-1/older"));
    EXPECT_TRUE(exists("cache/entries-1/newer"));
}

}  // namespace
}  // namespace relief::test
