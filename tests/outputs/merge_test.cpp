// Edits of generated TOML files survive the next run.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/hash.hpp"
#include "base/output_transaction.hpp"
#include "material/merge_toml.hpp"
#include "outputs/workspace.hpp"
#include "pipeline/bake/material_file.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;

class Rebake : public Workspace {
protected:
    Rebake() {
        write_heights("library/a/a_height.png");
        write_color("library/a/a_color.png", 1);
        write_color("library/a/a_roughness.png", 2);
        write_heights("library/b/b_height.png");
    }

    Arguments bake{"bake", "library/a", "-o", "out"};
    std::string file = "out/material.toml";
};

TEST_F(Rebake, KeepsEditedParametersWhenSourcesChange) {
    run_successfully(bake);
    const std::string cone = read("out/cone.png");
    edit(file, "# Baked by Relief", "# Tuned");
    edit(file, "depth = .*", "depth = 0.123  # by eye\ntile_size = 2");
    edit(file, "color = .*", "color = { file = \"color.png\", filter = \"nearest\" }");
    write_heights("library/a/a_height.png", 1);
    fs::remove(root / "library/a/a_color.png");
    fs::remove(root / "library/a/a_roughness.png");
    write_color("library/a/a_color.jpg", 1);
    write_color("library/a/a_metallic.png", 3);
    run_successfully(bake);
    EXPECT_EQ(read(file), R"(# Tuned
format = 1
effect = "standard"

[maps]
cone = "cone.png"
color = { file = "color.jpg", filter = "nearest" }
occlusion = "occlusion.png"
metallic = "metallic.png"

[params]
shading = "pbr"
method = "cone"
depth = 0.123  # by eye
tile_size = 2
edge = "wrap"
)");
    EXPECT_NE(read("out/cone.png"), cone);
    EXPECT_FALSE(exists("out/roughness.png") || exists("out/color.png"));
}

TEST_F(Rebake, AppliesAnOptionOnlyWhenItsValueChanges) {
    const Arguments explicit_depth{"bake", "library/a", "-o", "out", "--depth", "0.25"};
    run_successfully(bake);
    edit(file, "depth = .*", "depth = 0.123");
    run_successfully(explicit_depth);
    edit(file, "depth = 0.25", "depth = 0.5");
    run_successfully(explicit_depth);
    EXPECT_THAT(read(file), HasSubstr("depth = 0.5\n"));
}

TEST_F(Rebake, InPlaceStillAppliesASavedMaterial) {
    root.write("library/a/a.material.toml", "file = '.'\nparams.depth = 0.3");
    for (int run_index = 0; run_index < 2; ++run_index) {
        run_successfully({"bake", "library/a", "-o", "library/a"});
        EXPECT_THAT(read("library/a/material.toml"), HasSubstr("depth = 0.3\n"));
    }
    EXPECT_THAT(run_successfully({"export", "library", "--to", "glsl", "-o", "out"}),
                HasSubstr("is used in place of the source maps of 'a'"));
}

TEST_F(Rebake, IsNotRequiredToRenderMapsWithSeveralSavedVariants) {
    for (const std::string name : {"wet", "dry"})
        root.write("library/a/" + name + ".material.toml", "maps.height = 'a_height.png'");
    EXPECT_THAT(run_successfully({"render", "library/a", "-o", "a.png", "--size", "8x8"}), HasSubstr("using its maps"));
}

TEST_F(Rebake, KeepsAStaleMapThatTheEditNames) {
    run_successfully(bake);
    edit(file, "\\[maps\\]", "[maps]\nopacity = \"roughness.png\"");
    fs::remove(root / "library/a/a_roughness.png");
    run_successfully(bake);
    EXPECT_TRUE(exists("out/roughness.png"));
}

TEST_F(Rebake, LeavesAFileWithASyntaxErrorUnchanged) {
    run_successfully(bake);
    edit(file, "depth = .*", "depth = 0,1");
    const std::string text = read(file);
    write_heights("library/a/a_height.png", 1);
    EXPECT_THAT(run_successfully(bake), HasSubstr("material.toml:14"));
    EXPECT_EQ(read(file), text);
}

TEST_F(Rebake, RecoversEditsAfterAKillBetweenRenames) {
    run_successfully(bake);
    edit(file, "depth = .*", "depth = 0.123");
    const std::string text = read(file);
    root.write(file, make_unfinished_material_file(text));
    expect_error(run({"render", file, "-o", "image.png"}), "material.toml", "bake");
    run_successfully(bake);
    EXPECT_EQ(read(file), text);
}

TEST_F(Rebake, IsNotTriggeredByAnEditInABatch) {
    const Arguments batch{"bake", "library", "-o", "out"};
    run_successfully(batch);
    edit("out/a/material.toml", "depth = .*", "depth = 0.123");
    EXPECT_THAT(run_successfully(batch), HasSubstr("0 baked, 2 unchanged"));
    write_heights("library/a/a_height.png", 1);
    EXPECT_THAT(run_successfully(batch), HasSubstr("1 baked, 1 unchanged"));
    EXPECT_THAT(read("out/a/material.toml"), HasSubstr("depth = 0.123"));
    EXPECT_THAT(run_successfully(batch), HasSubstr("0 baked, 2 unchanged"));
}

TEST_F(Rebake, KeepsAnEditedMaterialWhoseSourceWasDeleted) {
    const Arguments batch{"bake", "library", "-o", "out"};
    run_successfully(batch);
    edit("out/a/material.toml", "depth = .*", "depth = 0.123");
    const FileContents before = read_tree(root / "out/a");
    fs::remove_all(root / "library/a");
    EXPECT_THAT(run_successfully(batch), HasSubstr("out/a: is a stale output, and was kept"));
    EXPECT_EQ(read_tree(root / "out/a"), before);
}

TEST_F(Rebake, OfACityKeepsSceneEditsAndUpdatesTheCamera) {
    const auto build = [&](const std::string& width, const std::string& output) {
        root.write("block.obj", "v 0 0 0\nv " + width + " 0 0\nv 9 9 9\nf 1 2 3\n");
        run_successfully({"city", "block.obj", "-o", output});
    };
    build("40", "out");
    build("90", "fresh");
    for (const std::string directory : {"out", "fresh"})
        edit(directory + "/city.scene.toml", "intensity = 1.5", "intensity = 3");
    EXPECT_NE(read("out/city.scene.toml"), read("fresh/city.scene.toml"));
    build("90", "out");
    EXPECT_EQ(read_tree(root / "out"), read_tree(root / "fresh"));
}

TEST(MergeToml, RemovesKeysFromInlineTables) {
    EXPECT_EQ(merge_toml("t.a = 1\nt.b = 2\nt.c = 3", "t = { a = 1, b = 5, c = 3 }", "t.b = 2", "file"),
              "t = { b = 5 }");
}

RC_GTEST_PROP(MergeToml, PrefersTheEditedValueOfEachKey, ()) {
    // Each of base, edited and generated gives each key the value 1 or 2, or omits it (0).
    std::string base;
    std::string edited;
    std::string generated;
    std::map<std::string, int> expected;
    for (const std::string key : {"a", "b", "c", "d"}) {
        const auto add_value = [&](std::string& text) {
            const int value = *rc::gen::element(0, 1, 2);
            if (value != 0) text += key + " = " + std::to_string(value) + "\n";
            return value;
        };
        const int base_value = add_value(base);
        const int edited_value = add_value(edited);
        const int generated_value = add_value(generated);
        expected[key] = edited_value == base_value ? generated_value : edited_value;
    }
    const std::string merged = merge_toml(base, edited, generated, "file");
    for (const auto& [key, value] : expected) {
        const bool has_expected_value =
            value == 0 ? !merged.contains(key) : merged.contains(key + " = " + std::to_string(value));
        RC_ASSERT(has_expected_value);
    }
}

using Manifest = Workspace;

TEST_F(Manifest, AcceptsEitherVersionAfterAnInterruptedRun) {
    for (const char* contents : {"old", "new", "new\r"}) {
        root.write("out/a", contents);
        root.write("out/.relief-manifest", format_manifest({{{"a", {"bake", {{hash_bytes("old")}}}}}}) +
                                               format_manifest_entry("a", "bake", {hash_bytes("new")}) +
                                               "file \"trunc");
        OutputManifest manifest(root / "out", {});
        OutputTransaction transaction(manifest, "bake");
        EXPECT_TRUE(transaction.write("a", "newest"));
        EXPECT_THAT(transaction.commit(), testing::IsEmpty());
    }
    EXPECT_EQ(read_manifest(root / "out").files.at("a").versions.size(), 1U);
}

TEST_F(Manifest, NeverTouchesFilesOutsideItsDirectory) {
    root.write("outside", "x");
    root.write(
        "out/.relief-manifest",
        format_manifest({{{"../outside", {"bake", {{hash_bytes("x")}}}}, {"link", {"bake", {{hash_bytes("x")}}}}}}));
    fs::create_symlink("../outside", root / "out/link");
    OutputManifest manifest(root / "out", {});
    OutputTransaction transaction(manifest, "bake");
    EXPECT_FALSE(transaction.write("link", "y"));
    transaction.commit();
    EXPECT_EQ(read("outside"), "x");
    EXPECT_TRUE(fs::is_symlink(root / "out/link"));
}

TEST_F(Manifest, RejectsANewerFormat) {
    root.write("out/.relief-manifest", "relief-manifest 2\n");
    EXPECT_THAT(get_error_message([&] { const OutputManifest manifest(root / "out", {}); }), HasSubstr("has format 2"));
    EXPECT_FALSE(exists("out/.relief-lock"));
}

RC_GTEST_PROP(ManifestFile, RoundTripsArbitraryBytes, (const std::string& owner, const std::string& text)) {
    const ManifestData data{{{"a \"b\"\n\\.png", {owner, {{"hash", text}}}}}, {{text, {{{"c d", owner}, "source"}}}}};
    RC_ASSERT(parse_manifest(format_manifest(data), "file") == data);
}

}  // namespace
}  // namespace relief::test
