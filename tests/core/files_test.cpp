#include "base/files.hpp"

#include <fstream>

#include "relief/image.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;

TEST(Files, RoundTripsBinaryData) {
    const TempDirectory temp_directory;
    const std::string bytes("a\0\r\nb", 5);
    write_file(temp_directory / "new/directory/file", bytes);
    EXPECT_EQ(read_file(temp_directory / "new/directory/file"), bytes);
}

TEST(Files, ErrorsIncludePathAndCause) {
    const TempDirectory temp_directory;
    EXPECT_THAT(get_error_message([&] { read_file(temp_directory / "absent"); }),
                AllOf(HasSubstr("absent"), HasSubstr("No such")));
    EXPECT_THAT(get_error_message([&] { read_file(temp_directory.path()); }), HasSubstr("Is a directory"));
    EXPECT_THAT(get_error_message([&] { write_file(temp_directory.path(), "x"); }), HasSubstr("not a file"));
}

TEST(Files, RollsBackUncommittedWrites) {
    const TempDirectory temp_directory;
    const fs::path old = temp_directory.write("old", "kept");
    {
        StagedFiles files;
        files.write(old, "replaced");
        files.write(temp_directory / "new/directory/file", "x");
    }
    EXPECT_EQ(read_file(old), "kept");
    EXPECT_EQ(std::distance(fs::directory_iterator(temp_directory.path()), {}), 1);
}

TEST(Files, RemovesStaleTempFilesOnNextWrite) {
    const TempDirectory temp_directory;
    for (const char* name : {".relief-0.lock", ".relief-0-a.part", ".relief-1.lock", ".relief-1-b.part"}) {
        std::ofstream(temp_directory / name) << "half";
    }
    temp_directory.write("next", "x");
    EXPECT_EQ(std::distance(fs::directory_iterator(temp_directory.path()), {}), 1);
}

TEST(Files, PreservesTempFilesOfRunningProcess) {
    const TempDirectory temp_directory;
    write_image(temp_directory / "a.png", Image(1, 1, 1));
    StagedFiles files;
    files.write(temp_directory / "slow", "whole");
    EXPECT_EQ(run_relief({"convert", temp_directory / "a.png", temp_directory / "a.tga"}).exit_code, 0);
    files.commit();
    EXPECT_EQ(read_file(temp_directory / "slow"), "whole");
    EXPECT_EQ(std::distance(fs::directory_iterator(temp_directory.path()), {}), 3);
}

TEST(Files, DetectsOverwriteThroughPathAlias) {
    const TempDirectory temp_directory;
    const fs::path source = temp_directory.write("source", "x");
    fs::create_symlink(source, temp_directory / "link");
    EXPECT_THROW(check_not_overwriting(source, temp_directory / "link"), Error);
    EXPECT_THROW(check_not_overwriting(source, temp_directory / "absent/../source"), Error);
    EXPECT_NO_THROW(check_not_overwriting(source, temp_directory / "other"));
}

}  // namespace
}  // namespace relief::test
