#include "base/files.hpp"
#include "fixtures/surfaces.hpp"
#include "heightfield/normal_image.hpp"
#include "material/names.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;
using testing::ElementsAre;

/// Creates empty files, so that only their names can be used.
void create_empty_files(const TempDirectory& temp_directory, const std::vector<std::string>& names) {
    for (const std::string& name : names) temp_directory.write(name, "");
}

/// Formats as "color=a.png roughness=b.png:g", with "-" before an inverted map.
std::string format_slots(const MaterialSource& material) {
    std::string text;
    for (const auto& [slot, map] : material.maps) {
        text += (text.empty() ? "" : " ") + std::string(to_string(slot)) + (map.inverted ? "=-" : "=");
        text += map.file.get_display_path().filename().string() +
                (map.channel ? ":" + std::string(to_string(*map.channel)) : "");
    }
    return text + (material.errors.empty() ? "" : " ambiguous");
}

std::vector<std::string> find_and_format(const TempDirectory& temp_directory, const FindOptions& options = {}) {
    std::vector<std::string> found;
    for (const MaterialSource& material : find_materials(temp_directory.path(), options))
        found.push_back(format_slots(material));
    return found;
}

/// Creates the files named in `expected` and `others`, each as prefix + name + suffix, and checks the slot assignment.
void expect_scheme(const std::string& prefix, const std::string& suffix, const std::string& expected,
                   const std::string& others = "") {
    const TempDirectory temp_directory;
    std::string expected_slots;
    std::istringstream words(expected + " " + others);
    for (std::string word; words >> word;) {
        const std::size_t start = word.find_last_of(word.contains("=-") ? "=-" : "=", word.find('=') + 1) + 1;
        const std::size_t end = std::min(word.find(':'), word.size());
        const std::string name = std::string(prefix).append(word, start, end - start).append(suffix);
        create_empty_files(temp_directory, {name});
        if (start > 0) expected_slots += (expected_slots.empty() ? "" : " ") + word.replace(start, end - start, name);
    }
    EXPECT_THAT(find_and_format(temp_directory), ElementsAre(expected_slots));
}

TEST(MapNames, ParsesEveryNamingScheme) {
    expect_scheme("Metal076C_1K-PNG_", ".png",
                  "color=Color normal=NormalGL height=Displacement roughness=Roughness occlusion=AmbientOcclusion "
                  "metallic=Metalness opacity=Opacity emission=Emission",
                  "NormalDX");
    expect_scheme("rough_metal_", "_1k.jpg",
                  "color=diff normal=nor_gl height=disp roughness=rough occlusion=ao metallic=arm:b", "nor_dx");
    expect_scheme("color_wall_02_", "_4k.exr", "normal=nor_dx roughness=arm:g occlusion=arm:r metallic=arm:b");
    expect_scheme("xyz_4K_", ".jpg",
                  "color=Albedo normal=Normal height=Displacement roughness=-Gloss occlusion=AO specular=Specular",
                  "Normal_LOD0 Bump Cavity Diffuse");
    expect_scheme("T_xyz_2K_", ".png", "normal=Normal_LOD0 height=ORDp:b roughness=ORDp:g occlusion=ORDp:r",
                  "Normal_LOD1 Bump");
    expect_scheme("set_", ".png",
                  "color=Base_Color normal=Normal_OpenGL height=Height occlusion=Mixed_AO metallic=Metallic", "Normal");
    expect_scheme("MetalRough001_", "_2K_METALNESS.png",
                  "color=COL normal=NRM height=DISP16 roughness=ROUGHNESS occlusion=AO metallic=METALNESS");
    expect_scheme("Tiles05_", "_3K_SPECULAR.jpg", "color=COL_VAR1 normal=NRM roughness=-GLOSS specular=REFL",
                  "COL_VAR2");
    expect_scheme("Rusty_Metal_2K_", ".png", "normal=Normal metallic=Metalness");
    expect_scheme("brick-wall_", ".png", "color=albedo normal=normal-ogl height=height", "normal-dx preview");
    expect_scheme("Stone 01 ", ".JPG", "color=BASECOLOR normal=NORM height=DISP occlusion=OCC");
    expect_scheme("wall_", ".tga", "color=d normal=local specular=s", "h");
    expect_scheme("wall_", ".tga", "normal=n height=h");
    expect_scheme("wall", ".dds", "color= normal=_nh");
    expect_scheme("Стена", "Map.png", "color=Diffuse normal=Normal height=-Depth");
    expect_scheme("", "_bricks.png", "color=color normal=normal height=height");
}

TEST(MapNames, IgnoresPreviews) {
    const TempDirectory temp_directory;
    create_empty_files(temp_directory, {"Bricks076C.png", "Bricks076C_PREVIEW.jpg", "Bricks076C_1K-PNG_NormalGL.png",
                                        "._Bricks_Color.png", "a.usda"});
    EXPECT_THAT(find_and_format(temp_directory), ElementsAre("normal=Bricks076C_1K-PNG_NormalGL.png"));
}

TEST(MapNames, SplitsVariantsAndReportsAmbiguity) {
    const TempDirectory numbered;
    create_empty_files(numbered, {"normal_01.png", "color_01.png", "normal_02.png"});
    EXPECT_THAT(find_and_format(numbered),
                ElementsAre("color=color_01.png normal=normal_01.png", "normal=normal_02.png"));
    const TempDirectory ambiguous;
    create_empty_files(ambiguous, {"wall_normal.png", "wall_normal (1).png"});
    expect_error(run_relief({"bake", ambiguous.path(), "-o", ambiguous / "out"}), "wall_normal.png",
                 "wall_normal (1).png");
    EXPECT_THAT(find_and_format(ambiguous, {.overrides = {{TextureSlot::normal, {{"WALL_normal.png"}}}}}),
                ElementsAre("normal=wall_normal.png"));
}

TEST(MapSelection, PrefersHeightBitDepthThenResolution) {
    const TempDirectory temp_directory;
    write_image(temp_directory / "a_disp_1k.exr", Image(4, 4, 1));
    write_image(temp_directory / "a_disp_2k.jpg", Image(8, 8, 1));
    write_image(temp_directory / "a_diff_1k.png", Image(4, 4, 3));
    write_image(temp_directory / "a_diff_2k.jpg", Image(8, 8, 3));
    write_image(temp_directory / "a_diff_2k.png", Image(8, 8, 3));
    EXPECT_THAT(find_and_format(temp_directory), ElementsAre("color=a_diff_2k.png height=a_disp_1k.exr"));
}

TEST(MapSelection, AppliesPreferredConventionAndEmptyOverride) {
    const TempDirectory temp_directory;
    create_empty_files(temp_directory, {"a_NormalGL.png", "a_NormalDX.png", "a_Height.png"});
    EXPECT_THAT(find_and_format(temp_directory, {.overrides = {{TextureSlot::height, {}}},
                                                 .normal_convention = NormalMapConvention::directx}),
                ElementsAre("normal=a_NormalDX.png"));
}

TEST(FindMaterials, ClassifiesByContentIfNameIsInconclusive) {
    const TempDirectory temp_directory;
    const Image normals = to_image(make_normal_map(48, 48, make_waves(48, 48), 8));
    const Image heights = to_image(make_height_field(48, 48, make_waves(48, 48)).heights);
    for (const char* name : {"tex001.tga", "floor_metal.tga", "door_bump.tga"})
        write_image(temp_directory / name, normals);
    write_image(temp_directory / "logo.png", heights);
    EXPECT_THAT(find_and_format(temp_directory),
                ElementsAre("normal=door_bump.tga", "normal=floor_metal.tga", "normal=tex001.tga"));
    EXPECT_EQ(format_slots(find_materials(temp_directory / "logo.png").at(0)), "height=logo.png");

    Image red(8, 8, 3);
    set_channel(red, 0, Array2D<std::uint8_t>(8, 8, 255));
    write_image(temp_directory / "red.png", red);
    EXPECT_THAT(get_error_message([&] { find_materials(temp_directory / "red.png"); }),
                HasSubstr("neither a normal map nor"));
}

TEST(FindMaterials, AssignsUniqueNamesAndHandlesSymlinkCycles) {
    const TempDirectory temp_directory;
    create_empty_files(temp_directory, {"a/normal.png", "b/textures/x_nor_gl_1k.png", "c/one_n.png", "c/two_n.png",
                                        "c/one/height.png", "top_n.png"});
    fs::create_directory_symlink(temp_directory.path(), temp_directory / "c/loop");
    std::vector<fs::path> names;
    for (const MaterialSource& material : find_materials(temp_directory.path())) names.push_back(material.name);
    EXPECT_THAT(names, ElementsAre("a", "b", "c/one", "c/one-2", "c/two", "top"));
}

TEST(SharedMaterials, FindsOneMaterialPerDirectory) {
    SKIP_WITHOUT_DATA(get_material_paths());
    const std::vector<MaterialSource> materials = find_materials(get_data_path("materials"));
    ASSERT_EQ(std::ssize(materials), std::distance(fs::directory_iterator(get_data_path("materials")), {}));
    for (const MaterialSource& material : materials) {
        EXPECT_THAT(format_slots(material), AllOf(HasSubstr("color="), HasSubstr("normal="), HasSubstr("height="),
                                                  testing::Not(HasSubstr("ambiguous"))));
    }
}

}  // namespace
}  // namespace relief::test
