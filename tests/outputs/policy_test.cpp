// The output policy, for every command that writes a directory.
#include <array>
#include <future>

#include <sys/inotify.h>
#include <unistd.h>

#include "base/output_transaction.hpp"
#include "fixtures/wait.hpp"
#include "outputs/workspace.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;

struct CommandCase {
    const char* name;
    Arguments arguments;
    std::string output;  ///< a file whose contents depend on the sources
};

void PrintTo(const CommandCase& command, std::ostream* stream) {
    *stream << command.name;
}

class OutputPolicy : public Workspace, public testing::WithParamInterface<CommandCase> {
protected:
    OutputPolicy() { write_sources(0); }

    void write_sources(int variant) const {
        write_heights("library/a/a_height.png", variant);
        write_heights("library/b/b_height.png", variant + 1);
        write_color("library/a/a_color.png", 100 + variant);
        root.write("assets.toml", "assets = ['library/a/a_color.png']");
        root.write("block.obj", "v 0 0 0\nv 40 0 0\nv 40 " + std::to_string(10 + variant) + " 9\nf 1 2 3\n");
    }

    [[nodiscard]] static Arguments make_command(bool force = false) {
        Arguments arguments = GetParam().arguments;
        arguments.insert(arguments.end(), {"-o", "out"});
        if (force) arguments.emplace_back("--force");
        return arguments;
    }

    std::string output = "out/" + GetParam().output;
};

TEST_P(OutputPolicy, RejectsForeignFileUnlessForced) {
    root.write(output, "hand-made");
    const ProcessResult result = run(make_command());
    EXPECT_EQ(result.exit_code, 1);
    EXPECT_THAT(result.err, AllOf(HasSubstr("out"), HasSubstr("--force")));
    EXPECT_EQ(read(output), "hand-made");
    run_successfully(make_command(true));
    EXPECT_NE(read(output), "hand-made");
}

TEST_P(OutputPolicy, ReplacesUneditedOutputAndKeepsItsPermissions) {
    run_successfully(make_command());
    const std::string first = read(output);
    fs::permissions(root / output, fs::perms(0640));
    root.write("out/notes.txt", "mine");
    write_sources(2);
    run_successfully(make_command());
    EXPECT_NE(read(output), first);
    EXPECT_EQ(fs::status(root / output).permissions(), fs::perms(0640));
    EXPECT_EQ(read("out/notes.txt"), "mine");
}

TEST_P(OutputPolicy, KeepsEditUnlessForced) {
    run_successfully(make_command());
    root.write(output, "edited");
    run_successfully(make_command());
    EXPECT_EQ(read(output), "edited");
    write_sources(2);
    EXPECT_THAT(run_successfully(make_command()), HasSubstr(output + ": was edited, and is kept although"));
    EXPECT_EQ(read(output), "edited");
    run_successfully(make_command(true));
    EXPECT_NE(read(output), "edited");
}

TEST_P(OutputPolicy, RejectsReadOnlyOutputEvenIfForced) {
    run_successfully(make_command());
    const std::string first = read(output);
    fs::permissions(root / output, fs::perms(0444));
    write_sources(2);
    const ProcessResult result = run(make_command(true));
    EXPECT_EQ(result.exit_code, 1);
    EXPECT_THAT(result.err, HasSubstr(output + ": cannot write: the file is read-only"));
    EXPECT_EQ(read(output), first);
}

TEST_P(OutputPolicy, WaitsForDirectoryLock) {
    std::future<ProcessResult> pending;
    {
        const OutputManifest manifest(root / "out", {});
        // Each attempt opens the lock file, so a second event shows that the command is retrying.
        const int events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
        ASSERT_GE(inotify_add_watch(events, (root / "out/.relief-lock").c_str(), IN_OPEN), 0);
        pending = std::async(std::launch::async, [&] { return run(make_command()); });
        std::array<char, sizeof(inotify_event)> event{};
        for (int attempt = 0; attempt < 2; ++attempt) {
            EXPECT_TRUE(wait_until([&] { return ::read(events, event.data(), event.size()) > 0; }));
        }
        close(events);
        EXPECT_FALSE(exists(output));
    }
    EXPECT_EQ(pending.get().exit_code, 0);
    EXPECT_TRUE(exists(output));
}

INSTANTIATE_TEST_SUITE_P(
    Commands, OutputPolicy,
    testing::Values(CommandCase{"Bake", {"bake", "library/a"}, "color.png"},
                    CommandCase{"BakeBatch", {"bake", "library"}, "a/cone.png"},
                    CommandCase{"ContactSheet", {"bake", "library"}, "contact-sheet.png"},
                    CommandCase{
                        "BakeLayout", {"bake", "library/a", "--layout", "gems3", "--format", "tga"}, "a_relief.tga"},
                    CommandCase{"BakeLayoutBatch", {"bake", "library", "--layout", "height"}, "b/b_height.png"},
                    CommandCase{"Export", {"export", "library/a", "--to", "godot"}, "color.png"},
                    CommandCase{"ExportBatch", {"export", "library", "--to", "glsl"}, "b/cone.ktx2"},
                    CommandCase{"Build", {"build", "assets.toml"}, "library/a/a_color.png.ktx2"},
                    CommandCase{"City", {"city", "block.obj"}, "city.blocks"},
                    CommandCase{"Inspect", {"inspect", "library/a", "--size", "16x16"}, "index.html"},
                    CommandCase{"Compare", {"compare", "library/a", "--rays", "10", "--size", "8x8"}, "compare.json"}),
    testing::PrintToStringParamName());

using StaleOutputs = Workspace;

TEST_F(StaleOutputs, AreRemovedByBakeAndExport) {
    write_heights("a/a_height.png");
    write_color("a/a_color.png", 1);
    write_color("a/a_emission.png", 2);
    const auto run_both = [&] {
        return run_successfully({"bake", "a", "-o", "baked"}) +
               run_successfully({"export", "a", "--to", "unity", "-o", "unity"});
    };
    run_both();
    root.write("unity/emission.png", "edited");
    fs::remove(root / "a/a_color.png");
    fs::remove(root / "a/a_emission.png");
    write_color("a/a_color.jpg", 1);
    EXPECT_THAT(run_both(), HasSubstr("unity/emission.png: is no longer an output"));
    for (const char* name : {"baked/color.png", "baked/emission.png", "unity/color.png", "unity/color.png.meta"}) {
        EXPECT_FALSE(exists(name)) << name;
    }
    EXPECT_TRUE(exists("baked/color.jpg") && exists("unity/color.jpg"));
    EXPECT_EQ(read("unity/emission.png"), "edited");
}

TEST_F(StaleOutputs, IncludeDeletedMaterialsOfTheSameTreeOnly) {
    for (const Arguments& options : {Arguments{"bake"}, {"bake", "--layout", "height"}, {"export", "--to", "glsl"}}) {
        SCOPED_TRACE(options.back());
        fs::remove_all(root / "out");
        for (const std::string name : {"first/a", "first/b", "second/c", "second/d"})
            write_heights(name + "/x_height.png");
        const auto run_on = [&](const char* tree) {
            Arguments arguments = options;
            arguments.insert(arguments.end(), {tree, "-o", "out"});
            run_successfully(arguments);
        };
        run_on("first");
        run_on("second");
        fs::remove_all(root / "first/b");
        run_on("first/");
        EXPECT_FALSE(exists("out/b"));
        EXPECT_TRUE(exists("out/a") && exists("out/c") && exists("out/d"));
    }
}

TEST_F(StaleOutputs, ExcludeMaterialsThatWereOnlySkipped) {
    for (const std::string name : {"a", "b", "pack/c", "pack/d"}) write_heights("library/" + name + "/x_height.png");
    const Arguments bake{"bake", "library", "-o", "out"};
    run_successfully(bake);
    run_successfully({"export", "library/b/x_height.png", "--to", "godot", "-o", "library/b"});
    run_successfully({"bake", "library/pack", "-o", "library/pack"});
    write_heights("library/pack/e/x_height.png");
    EXPECT_THAT(run_successfully(bake), HasSubstr("1 baked, 4 unchanged"));

    const Arguments export_tree{"export", "library", "--to", "glsl", "-o", "glsl"};
    run_successfully(export_tree);
    run_successfully({"bake", "library/a", "-o", "library"});
    EXPECT_THAT(run_successfully(export_tree), HasSubstr("skipped material 'b'"));
    EXPECT_TRUE(exists("glsl/a/cone.ktx2") && exists("glsl/b/cone.ktx2"));
}

TEST_F(StaleOutputs, IncludeASingleMaterialWhoseTreeHasGrown) {
    write_heights("library/a/a_height.png");
    run_successfully({"bake", "library", "-o", "out"});
    write_heights("library/b/b_height.png");
    EXPECT_THAT(run_successfully({"bake", "library", "-o", "out"}), HasSubstr("removed stale outputs"));
    EXPECT_TRUE(exists("out/a/material.toml"));
    EXPECT_FALSE(exists("out/material.toml") || exists("out/cone.png"));
}

TEST_F(StaleOutputs, ExcludeAnExportWhoseSourceGainedABakedSubdirectory) {
    write_heights("a/a_height.png");
    run_successfully({"bake", "a", "-o", "a/baked"});
    EXPECT_THAT(run_successfully({"export", "a", "--to", "glsl", "-o", "out"}),
                HasSubstr("baked/material.toml: skipped"));
    EXPECT_TRUE(exists("out/cone.ktx2"));
}

TEST_F(StaleOutputs, ExcludeOtherMaterialsThatShareTheDirectory) {
    for (const std::string name : {"a", "b"}) {
        write_heights(name + "_height.png");
        run_successfully({"export", name + "_height.png", "--to", "ogre", "-o", "ogre"});
        run_successfully({"bake", name + "_height.png", "--layout", "gems3", "-o", "mod"});
    }
    EXPECT_TRUE(exists("ogre/a_cone.dds") && exists("ogre/b_cone.dds"));
    EXPECT_EQ(read_tree(root / "mod").size(), 2U);
}

using ForeignFiles = Workspace;

TEST_F(ForeignFiles, IncludeAnotherMaterialsSources) {
    for (const std::string name : {"rock", "brick"}) {
        write_heights("library/" + name + "/height.png");
        write_color("library/" + name + "/color.png", static_cast<int>(name.size()));
    }
    const FileContents before = read_tree(root / "library");
    expect_error(run({"bake", "library/rock", "-o", "library/brick"}), "brick/color.png", "--force");
    EXPECT_EQ(read_tree(root / "library"), before);
    expect_error(run({"bake", "library/rock", "-o", "library/rock", "--force"}), "color.png", "is also an input");
    EXPECT_EQ(read_tree(root / "library"), before);
}

TEST_F(ForeignFiles, AreNotAdoptedBecauseTheyAreIdentical) {
    write_heights("a/a_height.png");
    write_color("a/a_color.png", 1);
    write_color("out/color.png", 1);
    run_successfully({"bake", "a", "-o", "out"});
    fs::remove(root / "a/a_color.png");
    run_successfully({"bake", "a", "-o", "out"});
    EXPECT_TRUE(exists("out/color.png"));
}

TEST_F(ForeignFiles, IncludeAnotherCommandsOutputs) {
    write_heights("a_height.png");
    run_successfully({"bake", "a_height.png", "-o", "out"});
    expect_error(run({"export", "a_height.png", "--to", "unity", "-o", "out"}), "cone.png", "output of `relief bake`");
}

TEST_F(ForeignFiles, IncludeASourceNamedLikeABakedMap) {
    write_heights("a/a_height.png");
    run_successfully({"bake", "a", "-o", "a"});
    write_color("a/roughness.png", 1);
    expect_error(run({"bake", "a", "-o", "a"}), "roughness.png", "taken for a baked map");
}

TEST_F(ForeignFiles, IncludeALinkToTheOutputDirectory) {
    for (const std::string name : {"a", "b"}) write_heights("library/" + name + "_height.png");
    fs::create_directory(root / "out");
    fs::create_directory_symlink(".", root / "out/a");
    EXPECT_THAT(run({"bake", "library", "-o", "out"}).err, HasSubstr("out/a: is a link to the output directory"));
}

TEST_F(ForeignFiles, AreSafeFromTheDemo) {
    root.write("demo.png", "mine");
    root.write("kept/demo.scene.toml", "# mine");
    expect_error(run({"demo", "--no-window", "--keep", "kept"}), "demo.scene.toml", "--force");
    EXPECT_EQ(read_tree(root / "kept").size(), 1U);
    EXPECT_THAT(run_successfully({"demo", "--no-window"}), HasSubstr("demo-2.png"));
    EXPECT_EQ(read("demo.png"), "mine");
}

}  // namespace
}  // namespace relief::test
