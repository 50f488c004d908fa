// Tests of the OBJ, PLY and FBX importers.

#include <algorithm>
#include <format>

#include "mesh/model_files.hpp"
#include "relief/image.hpp"

namespace relief::test {
namespace {

using glm::vec2;
using glm::vec3;
using glm::vec4;

const std::string wall_obj = R"(# a wall
mtllib wall.mtl
v 0 0 0
v 2.5 0 0
v 2.5 1 0
v 0 1 0
vt 0 0
vt 1 0
vt 1 1
vt 0 1
vn 0 0 1
usemtl brick
f 1/1/1 2/2/1 3/3/1 4/4/1
)";

const std::string wall_mtl = R"(newmtl brick
Kd 0.5 0.25 1
Ns 30
map_Kd -s 2 4 1 -o 0.5 0.25 -clamp on maps/brick.png
)";

class Obj : public ModelFileTest {
protected:
    void SetUp() override {
        directory.write("wall.mtl", wall_mtl);
        directory.write("maps/brick.png", "");
    }
};

TEST_F(Obj, ConvertsGeometryAndMaterialToGltfConventions) {
    const Model model = load("wall.obj", wall_obj);
    ASSERT_EQ(model.meshes.size(), 1U);
    EXPECT_EQ(model.meshes[0].vertices.size(), 4U);
    EXPECT_EQ(compute_signed_area_xy(model.meshes[0]), 2.5F);
    const Vertex corner = find_vertex(model.meshes[0], {0, 0, 0});
    EXPECT_EQ(corner.uv, vec2(0, 1));
    EXPECT_EQ(corner.tangent, vec4(1, 0, 0, 1));
    EXPECT_EQ(corner.dp_du, vec3(2.5, 0, 0));
    EXPECT_EQ(corner.dp_dv, vec3(0, -1, 0));

    const ModelMaterial& brick = model.materials.at(0);
    EXPECT_EQ(brick.name, "brick");
    EXPECT_EQ(brick.color, vec4(0.5, 0.25, 1, 1));
    EXPECT_FLOAT_EQ(brick.roughness, 0.5F);
    EXPECT_EQ(brick.color_map->sampler.wrap_modes.v, WrapMode::clamp);
    EXPECT_EQ(brick.color_map->texture_from_uv * vec3(corner.uv, 1), vec2(0.5, 0.75));
    EXPECT_EQ(model.images.at(0).file, directory / "maps/brick.png");
    EXPECT_THAT(model.source_files, testing::ElementsAre(directory / "wall.obj", directory / "wall.mtl"));
}

TEST_F(Obj, AcceptsEncodingPathAndSyntaxVariants) {
    const Model expected = load("wall.obj", wall_obj);
    const auto expect_same = [&](const std::string& obj, const std::string& mtl) {
        SCOPED_TRACE(obj + mtl);
        directory.write("wall.mtl", mtl);
        const Model model = load("стена 1.OBJ", obj);
        EXPECT_TRUE(model.meshes.at(0).vertices == expected.meshes[0].vertices);
        EXPECT_EQ(model.materials.at(0).color, expected.materials[0].color);
        EXPECT_EQ(model.images.at(0).file, expected.images[0].file);
    };
    for (const auto& [from, to] :
         {std::pair("\n", "\r\n"), {"\n", "\r"}, {"\n", " \n\n"}, {" ", " \t"}, {".5", ",5"}}) {
        expect_same(replace_all(wall_obj, from, to), replace_all(wall_mtl, from, to));
    }
    expect_same("\xEF\xBB\xBF" + replace_all(wall_obj, "# a wall\n", ""), "\xEF\xBB\xBF" + wall_mtl);
    for (const char* path :
         {R"(MAPS\Brick.PNG)", R"(C:\Users\Zoë\My Models\maps\brick.png)", R"("./maps//brick.png")"}) {
        expect_same(wall_obj, replace_all(wall_mtl, "maps/brick.png", path));
    }
    for (const char* library : {".\\WALL.MTL", "lost.mtl wall.mtl"}) {
        expect_same(replace_all(wall_obj, "wall.mtl", library), wall_mtl);
    }
    expect_same(replace_all(wall_obj, "3/3/1 4/4/1\n", "\\\n -2/-2/-1 -1/-1/-1 # the top"), wall_mtl);
    expect_same(replace_all(wall_obj, "v 2.5 1 0", "v +25e-1 1. -0.0 1"), wall_mtl);
    directory.write("мой wall.mtl", replace_all(wall_mtl, "newmtl brick", "newmtl old brick"));
    expect_same(replace_all(replace_all(wall_obj, "wall.mtl", "мой wall.mtl"), "brick", "old brick"), "");
}

TEST_F(Obj, ErrorsIncludeLineNumber) {
    EXPECT_THAT(get_load_error("a.obj", replace_all(wall_obj, "4/4/1", "5/4/1")),
                HasSubstr(":13: vertex index 5 is out of range"));
    EXPECT_THAT(get_load_error("a.obj", replace_all(wall_obj, "v 0 1 0", "v 0,1,0")),
                HasSubstr(":6: '0,1,0' is not a number"));
    EXPECT_THAT(get_load_error("a.obj", replace_all(wall_obj, "v 0 1 0", "v 0 1")), HasSubstr(":6: expected a number"));
    EXPECT_THAT(get_load_error("a.obj", replace_all(wall_obj, "v 0 1 0", "v 0 nan 0")), HasSubstr("not finite"));
    EXPECT_THAT(get_load_error("a.obj", "\xFF\xFEv"), HasSubstr("UTF-16"));
    EXPECT_THAT(get_load_error("a.obj", "v 0 0 0\nv 1 0 0\nl 1 2\n"), HasSubstr("no triangles"));
    directory.write("wall.mtl", "newmtl brick\nKd red\n");
    EXPECT_THAT(get_error_message([&] { std::ignore = load("a.obj", wall_obj); }), HasSubstr("wall.mtl:2: 'red'"));
    expect_handles_corruption("a.obj", replace_all(wall_obj, "mtllib", "#"));
}

TEST_F(Obj, SplitsMeshByMaterialWhenMtlIsMissing) {
    const Model model = load("a.obj", replace_all(wall_obj, "wall.mtl", "lost.mtl") + "usemtl trim\nf 3 2 1\n");
    ASSERT_EQ(model.meshes.size(), 2U);
    EXPECT_EQ(model.materials.at(model.meshes[1].material).name, "trim");
    EXPECT_TRUE(model.meshes[0].has_uvs);
    EXPECT_FALSE(model.meshes[1].has_uvs);
    EXPECT_EQ(model.meshes[1].vertices.at(0).normal, vec3(0, 0, -1));
}

TEST_F(Obj, ClassifiesBumpMapAsNormalOrHeightByPixels) {
    Image image(4, 4, 3);
    write_image(directory / "grey.png", image);
    set_channel(image, 2, Array2D<std::uint8_t>(4, 4, 255));
    write_image(directory / "blue.png", image);
    directory.write("wall.mtl", "newmtl brick\nbump grey.png\nmap_Bump -bm 0.5 blue.png\nd 0.25\nTr 0\n");
    const Model model = load("a.obj", wall_obj);
    const ModelMaterial& brick = model.materials.at(0);
    EXPECT_EQ(model.images.at(brick.normal_map.value().image).name, "blue.png");
    EXPECT_EQ(model.images.at(brick.height_map.value().image).name, "grey.png");
    EXPECT_TRUE(brick.height_map->is_bump);
    EXPECT_EQ(brick.normal_scale, 0.5F);
    EXPECT_EQ(brick.color.a, 0.25F);
    EXPECT_EQ(brick.alpha_mode, AlphaMode::blend);
}

TEST_F(Obj, TriangulatesConcaveFaceFromAnyStartVertex) {
    const std::string comb =
        "v 0 0 0\nv 5 0 0\nv 5 3 0\nv 4 3 0\nv 4 1 0\nv 3 1 0\nv 3 3 0\nv 2 3 0\nv 2 1 0\nv 0 1 0\n";
    for (int first = 0; first < 10; ++first) {
        std::string face = "f";
        for (int i = 0; i < 10; ++i) face += std::format(" {}", (first + i) % 10 + 1);
        const Mesh mesh = load("comb.obj", comb + face).meshes.at(0);
        EXPECT_EQ(compute_signed_area_xy(mesh), 9);
        for (const Vertex& vertex : mesh.vertices) EXPECT_EQ(vertex.normal, vec3(0, 0, 1)) << first;
    }
}

TEST_F(Obj, ReadsSrgbVertexColorsWithOneRangePerFile) {
    Mesh mesh = load("a.obj", "v 0 0 0 1 0.5 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").meshes.at(0);
    EXPECT_THAT(find_vertex(mesh, {0, 0, 0}).color, is_near(vec4(1, 0.21404, 0, 1)));
    EXPECT_EQ(find_vertex(mesh, {1, 0, 0}).color, vec4(1));
    mesh = load("a.obj", "v 0 0 0 1 1 0\nv 1 0 0\nv 0 1 0 0 255 0\nf 1 2 3").meshes.at(0);
    EXPECT_THAT(find_vertex(mesh, {0, 0, 0}).color, is_near(vec4(0.0003035, 0.0003035, 0, 1)));
    EXPECT_EQ(find_vertex(mesh, {1, 0, 0}).color, vec4(1));
    EXPECT_THAT(find_vertex(mesh, {0, 1, 0}).color, is_near(vec4(0, 1, 0, 1)));
}

TEST_F(Obj, RejectsExcessiveTriangleCountBeforeParsing) {
    std::string face = "f 1 2";
    for (int i = 0; i < 1000; ++i) face += " 3";
    std::string text;
    for (std::size_t count = 0; count <= max_model_triangles; count += 1000) text += face + "\n";
    // Parsing would instead report the undefined vertices.
    EXPECT_THAT(get_load_error("big.obj", text), HasSubstr("triangle count 20001000 exceeds the maximum of 20000000"));
}

using Ply = ModelFileTest;

const std::string ply_header = R"(ply
format ascii 1.0
comment TextureFile skin.png
element vertex 4
property float x
property float y
property float z
property float quality
property uchar red
property uchar green
property uchar blue
element face 1
property list uchar int vertex_indices
property list uchar float texcoord
end_header
)";
const std::string text_ply =
    ply_header +
    "0 0 0 7 255 128 0\n2 0 0 7 255 128 0\n2 1 0 7 255 128 0\n0 1 0 7 255 128 0\n4 0 1 2 3 8 0 0 1 0 1 1 0 1\n";

std::string make_binary_ply(bool is_big_endian) {
    const auto apply_byte_order = [&](std::string bytes) {
        for (auto it = bytes.begin(); is_big_endian && it != bytes.end(); it += 4) std::reverse(it, it + 4);
        return bytes;
    };
    std::string bytes = replace_all(ply_header, "ascii", is_big_endian ? "binary_big_endian" : "binary_little_endian");
    for (const vec2 position : {vec2(0, 0), vec2(2, 0), vec2(2, 1), vec2(0, 1)}) {
        bytes += apply_byte_order(pack_values<float>({position.x, position.y, 0, 7})) +
                 pack_values<std::uint8_t>({255, 128, 0});
    }
    return bytes + '\4' + apply_byte_order(pack_values({0, 1, 2, 3})) + '\10' +
           apply_byte_order(pack_values<float>({0, 0, 1, 0, 1, 1, 0, 1}));
}

TEST_F(Ply, ReadsAsciiAndBothByteOrders) {
    for (const std::string& bytes :
         {text_ply, replace_all(text_ply, "\n", "\r\n"), make_binary_ply(false), make_binary_ply(true)}) {
        const Model model = load("a.ply", bytes);
        EXPECT_EQ(compute_signed_area_xy(model.meshes.at(0)), 2);
        const Vertex corner = find_vertex(model.meshes[0], {2, 1, 0});
        EXPECT_EQ(corner.uv, vec2(1, 0));
        EXPECT_EQ(corner.normal, vec3(0, 0, 1));
        EXPECT_THAT(corner.color, is_near(vec4(1, 0.21586, 0, 1)));
        EXPECT_EQ(model.images.at(model.materials.at(0).color_map.value().image).file, directory / "skin.png");
    }
}

TEST_F(Ply, SelectsFaceTextureByTexnumber) {
    const std::string scan = replace_all(replace_all(text_ply, "skin.png", "skin.png\ncomment TextureFile hair.png"),
                                         "end_header", "property int texnumber\nend_header");
    const Model model = load("a.ply", scan + "1");
    EXPECT_EQ(model.images.at(model.materials.at(model.meshes.at(0).material).color_map.value().image).name,
              "hair.png");
    EXPECT_THAT(get_load_error("a.ply", scan + "2"), HasSubstr("texnumber 2 out of range (count 2)"));
}

TEST_F(Ply, RejectsInvalidHeadersAndCorruptData) {
    EXPECT_THAT(get_load_error("a.ply", replace_all(ply_header, "face 1", "face 0")), HasSubstr("has no faces"));
    EXPECT_THAT(get_load_error("a.ply", replace_all(text_ply, "face 1", "face 20000001")),
                HasSubstr("triangle count 20000001 exceeds the maximum"));
    EXPECT_THAT(get_load_error("a.ply", replace_all(text_ply, "vertex 4", "vertex 4000000000")),
                HasSubstr("truncated"));
    EXPECT_THAT(get_load_error("a.ply", replace_all(text_ply, "4 0 1 2 3", "4 0 1 2 4")),
                HasSubstr("vertex index 4 out of range (count 4)"));
    EXPECT_THAT(get_load_error("a.ply", wall_obj), HasSubstr("not a PLY file"));
    expect_handles_corruption("a.ply", text_ply);
    expect_handles_corruption("a.ply", make_binary_ply(false));
}

using Fbx = ModelFileTest;

/// A 2 × 1 m floor at a height of 3 m, stored in centimeters with Z up.
const std::string floor_fbx = R"(; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
GlobalSettings: { Properties70: {
    P: "UpAxis", "int", "Integer", "",2
    P: "UpAxisSign", "int", "Integer", "",1
    P: "FrontAxis", "int", "Integer", "",1
    P: "FrontAxisSign", "int", "Integer", "",-1
    P: "CoordAxis", "int", "Integer", "",0
    P: "CoordAxisSign", "int", "Integer", "",1
    P: "UnitScaleFactor", "double", "Number", "",1
} }
Objects: {
    Geometry: 1, "Geometry::", "Mesh" {
        Vertices: *12 { a: 0,0,0,200,0,0,200,100,0,0,100,0 }
        PolygonVertexIndex: *4 { a: 0,1,2,-4 }
        LayerElementUV: 0 {
            MappingInformationType: "ByPolygonVertex"
            ReferenceInformationType: "Direct"
            UV: *8 { a: 0,0,1,0,1,1,0,1 }
        }
        LayerElementMaterial: 0 {
            MappingInformationType: "AllSame"
            ReferenceInformationType: "IndexToDirect"
            Materials: *1 { a: 0 }
        }
        Layer: 0 {
            LayerElement: { Type: "LayerElementUV"
                TypedIndex: 0 }
            LayerElement: { Type: "LayerElementMaterial"
                TypedIndex: 0 }
        }
    }
    Model: 2, "Model::floor", "Mesh" { Properties70: {
        P: "Lcl Translation", "Lcl Translation", "", "A",0,0,300
    } }
    Material: 3, "Material::tiles", "" { Properties70: {
        P: "DiffuseColor", "Color", "", "A",0.5,0.25,1
    } }
    Texture: 4, "Texture::bumps", "" { RelativeFilename: "..\art\Tiles_N.png" }
}
Connections: {
    C: "OO",2,0
    C: "OO",1,2
    C: "OO",3,2
    C: "OP",4,3, "NormalMap"
}
)";

TEST_F(Fbx, ConvertsToMetersAndYUp) {
    directory.write("tiles_n.png", "");
    const Model model = load("floor.fbx", floor_fbx);
    EXPECT_THAT(model.bounds.min, is_near(vec3(0, 3, -1)));
    EXPECT_THAT(model.bounds.max, is_near(vec3(2, 3, 0)));
    EXPECT_EQ(model.instances.at(0).name, "floor");
    EXPECT_EQ(find_vertex(model.meshes.at(0), {200, 100, 0}).uv, vec2(1, 0));
    const ModelMaterial& tiles = model.materials.at(model.meshes[0].material);
    EXPECT_EQ(tiles.name, "tiles");
    EXPECT_EQ(tiles.color, vec4(0.5, 0.25, 1, 1));
    EXPECT_EQ(model.images.at(tiles.normal_map.value().image).file, directory / "tiles_n.png");
}

TEST_F(Fbx, RejectsInvalidFiles) {
    EXPECT_THAT(get_load_error("a.fbx", "Kaydara FBX Binary  "), HasSubstr("cannot be read as FBX"));
    EXPECT_THAT(get_load_error("a.fbx", ""), HasSubstr("cannot be read as FBX"));
    EXPECT_THAT(get_load_error("a.stl", "solid"), HasSubstr("not a glTF"));
}

}  // namespace
}  // namespace relief::test
