// Directories that release 0.1.0 wrote have no manifest. They must update without --force, and lose no edit.
#include "outputs/workspace.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;

class ReleasedOutputs : public Workspace {
protected:
    ReleasedOutputs() {
        fs::copy(get_source_path("tests/stored/format-1/outputs"), root.path(), fs::copy_options::recursive);
        fs::copy(get_source_path("tests/stored/format-1/city"), root / "city");
        const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
        for (const fs::path& path : fs::recursive_directory_iterator(root.path())) fs::last_write_time(path, yesterday);
    }

    void change_sources() const {
        write_heights("library/a/a_height.png");
        write_color("library/a/a_color.png", 7);
    }
};

TEST_F(ReleasedOutputs, UpdateToWhatAFreshRunWrites) {
    change_sources();
    root.write("block.obj", "v 0 0 0\nv 90 0 0\nv 9 9 9\nf 1 2 3\n");
    for (auto [directory, arguments] :
         std::map<std::string, Arguments>{{"bake", {"bake", "library/a"}},
                                          {"batch", {"bake", "library"}},
                                          {"textures", {"bake", "library", "--layout", "height"}},
                                          {"export", {"export", "library/a", "--to", "unity", "--plain"}},
                                          {"built", {"build", "assets.toml"}},
                                          {"city", {"city", "block.obj"}}}) {
        arguments.insert(arguments.end(), {"-o", directory});
        run_successfully(arguments);
        arguments.back() = "fresh/" + directory;
        run_successfully(arguments);
        EXPECT_EQ(read_tree(root / directory), read_tree(root / "fresh" / directory)) << directory;
    }
}

TEST_F(ReleasedOutputs, KeepEdits) {
    for (const std::string directory : {"bake", "batch/a"}) {
        edit(directory + "/material.toml", "depth = .*", "depth = 0.123");
        edit(directory + "/material.toml", "occlusion = .*", "emission = \"emission.png\"");
        root.write(directory + "/emission.png", "added");
        root.write(directory + "/color.png", "edited");
    }
    root.write("export/height.png.meta", "edited");
    root.write("built/library/a/a_color.png.ktx2", "edited");
    root.write("city/sky.exr", "edited");
    edit("city/city.scene.toml", "exposure = 1", "exposure = 2");
    edit("city/ATTRIBUTION.txt", "no one", "the survey");
    root.write("block.obj", "v 0 0 0\nv 90 0 0\nv 9 9 9\nf 1 2 3\n");
    const FileContents before = read_tree(root.path());

    for (int variant = 0; variant < 2; ++variant) {
        write_heights("library/a/a_height.png", variant);
        run_successfully({"bake", "library/a", "-o", "bake"});
        run_successfully({"bake", "library", "-o", "batch"});
        run_successfully({"export", "library/a", "--to", "unity", "--plain", "-o", "export"});
        run_successfully({"build", "assets.toml"});
        run_successfully({"city", "block.obj", "-o", "city"});
    }
    for (const char* name : {"bake/material.toml", "bake/emission.png", "bake/color.png", "batch/a/material.toml",
                             "batch/a/emission.png", "batch/a/color.png", "export/height.png.meta",
                             "built/library/a/a_color.png.ktx2", "city/sky.exr", "city/ATTRIBUTION.txt"}) {
        EXPECT_EQ(read(name), before.at(name)) << name;
    }
    for (const char* name : {"bake/cone.png", "batch/a/cone.png", "export/height.png", "city/city.blocks"}) {
        EXPECT_NE(read(name), before.at(name)) << name;
    }
    EXPECT_THAT(read("city/city.scene.toml"), HasSubstr("exposure = 2"));
}

TEST_F(ReleasedOutputs, KeepBatchPathsWhenOneMaterialRemains) {
    fs::remove_all(root / "library/b");
    change_sources();
    const std::string cone = read("batch/a/cone.png");
    run_successfully({"bake", "library", "-o", "batch"});
    EXPECT_NE(read("batch/a/cone.png"), cone);
    EXPECT_FALSE(exists("batch/material.toml"));
}

TEST_F(ReleasedOutputs, AreStillAdoptedAfterAFailedRun) {
    const Arguments bake{"bake", "library", "-o", "textures", "--layout", "height"};
    root.write("library/b/b_height.png", "corrupt");
    EXPECT_EQ(run(bake).exit_code, 1);
    write_heights("library/b/b_height.png");
    EXPECT_THAT(run_successfully(bake), HasSubstr("1 baked, 1 unchanged"));
}

TEST_F(ReleasedOutputs, AreRecognizedWithoutTheirComment) {
    edit("bake/material.toml", "# Baked by Relief\n", "");
    edit("bake/material.toml", "depth = .*", "depth = 0.123");
    change_sources();
    run_successfully({"bake", "library/a", "-o", "bake"});
    EXPECT_THAT(read("bake/material.toml"), HasSubstr("depth = 0.123"));
}

TEST_F(ReleasedOutputs, LoseAMapWhoseSourceWasDeleted) {
    fs::remove(root / "library/a/a_color.png");
    run_successfully({"bake", "library/a", "-o", "bake"});
    EXPECT_FALSE(exists("bake/color.png") || read("bake/material.toml").contains("color"));
    EXPECT_TRUE(exists("bake/.relief-backup/color.png"));
}

TEST_F(ReleasedOutputs, BackUpAMapThatMayBeAnEdit) {
    const std::string color = read("bake/color.png");
    change_sources();
    EXPECT_THAT(run_successfully({"bake", "library/a", "-o", "bake"}), HasSubstr("bake/.relief-backup/color.png"));
    EXPECT_EQ(read("bake/.relief-backup/color.png"), color);
}

TEST_F(ReleasedOutputs, RebakeSilentlyWhenNothingChanged) {
    const FileContents before = read_tree(root / "bake");
    EXPECT_THAT(run_successfully({"bake", "library/a", "-o", "bake"}), testing::Not(HasSubstr("edit")));
    EXPECT_EQ(read_tree(root / "bake"), before);
    run_successfully({"bake", "library/a", "-o", "textures/a", "--layout", "height"});
    change_sources();
    run_successfully({"bake", "library/a", "-o", "textures/a", "--layout", "height"});
}

}  // namespace
}  // namespace relief::test
