#include "base/files.hpp"
#include "shader/shader_compiler.hpp"
#include "shader/shader_spirv.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

using testing::ElementsAre;

class ShaderCompiler : public testing::Test {
protected:
    ShaderSource write_source(const std::string& name, std::string_view text, const std::string& entry = "main",
                              ShaderStage stage = ShaderStage::fragment) {
        return {.file = directory.write(name, text), .stage = stage, .entry_point = entry};
    }

    std::string get_compile_error(const std::string& name, std::string_view text) {
        return get_error_message([&] { compile_shader(write_source(name, text)); });
    }

    TempDirectory directory;
};

template <typename Named>
const Named& find_by_name(const std::vector<Named>& list, std::string_view name) {
    for (const Named& item : list) {
        if (item.name == name) return item;
    }
    throw std::out_of_range("no element named " + std::string(name));
}

std::vector<std::string> format_locations(const std::vector<StageVariable>& variables) {
    std::vector<std::string> list;
    list.reserve(variables.size());
    for (const StageVariable& variable : variables)
        list.push_back(variable.semantic + "@" + std::to_string(variable.location));
    return list;
}

TEST_F(ShaderCompiler, ReflectsComputeBindingsAndBlocks) {
    const EmbeddedFiles library{{"sum.comp", R"(#version 450
        #include "parts/size.h"
        layout(local_size_x = SIZE) in;
        layout(binding = 3) buffer Sums { uint count; float sums[]; };
        layout(binding = 1) uniform sampler2DArray layers;
        layout(push_constant) uniform Job { vec2 origin; int level; };
        void main() { sums[0] = textureLod(layers, vec3(origin, 0), level).r * SCALE; })"},
                                {"parts/size.h", "#define SIZE 8"}};
    const CompiledShader shader = compile_shader({.file = "sum.comp",
                                                  .stage = ShaderStage::compute,
                                                  .defines = {{"SCALE", "2"}},
                                                  .embedded = true,
                                                  .library = &library});
    EXPECT_EQ(validate_spirv(shader.spirv), std::nullopt);
    EXPECT_EQ(find_by_name(shader.resources, "Sums").binding, 3);
    EXPECT_EQ(find_by_name(shader.resources, "Sums").kind, ResourceKind::storage_block);
    EXPECT_EQ(find_by_name(shader.resources, "layers").texture_type, TextureType::texture_2d_array);
    EXPECT_EQ(shader.push_constant_size, 12);
    EXPECT_TRUE(shader.dependencies.empty());
}

TEST_F(ShaderCompiler, AcceptsGlslDefaultBlockUniformsAndImplicitLocations) {
    const CompiledShader shader = compile_shader(write_source("a.frag",
                                                              "\xEF\xBB\xBF#version 330 core\r\n"
                                                              R"(
        #define HALF 0.5
        uniform vec3 tint = vec3(1, HALF, 0), other;
        uniform float weights[2] = float[](1, 2);
        uniform sampler2D first;
        uniform sampler2D second;
        in vec2 v_uv;
        in vec3 inNormal;
        out vec4 result;
        void main() { result = texture(first, v_uv) * vec4(tint * inNormal, weights[1]); })"));
    const std::vector<BlockMember>& members = shader.resources.at(0).members;
    EXPECT_THAT(find_by_name(members, "tint").default_value, ElementsAre(1, 0.5, 0));
    EXPECT_THAT(find_by_name(members, "weights").default_value, ElementsAre(1, 2));
    EXPECT_EQ(find_by_name(members, "weights").element_stride, 16);
    EXPECT_TRUE(find_by_name(members, "other").default_value.empty());
    EXPECT_NE(find_by_name(shader.resources, "first").binding, find_by_name(shader.resources, "second").binding);
    EXPECT_THAT(format_locations(shader.inputs), ElementsAre("NORMAL@1", "TEXCOORD@6"));
}

constexpr std::string_view direct3d_9_source = R"(
float4x4 Transform : WorldViewProjection;
shared float4 Tint : DIFFUSE < string UIName = "Tint; <main>"; float UIMin = 0; > = {1, 0.5f, -.25, 1};
uniform float Gain = 2 * 1.5, Bias = -1;
float2x3 Rows = {1, 2, 3, 4, 5, 6};
bool Lit = true;
string Description = "A tutorial";
texture Stone < string ResourceName = "stone.dds"; >;
sampler StoneSampler : register(s0) = sampler_state { Texture = <Stone>; MagFilter = POINT; AddressU = Clamp; };
sampler Sky = sampler_state { texture = (SkyTexture); };
struct Varyings { float4 clip : POSITION0; float2 uv : TEXCOORD0; float3x3 frame : TEXCOORD4; float fog : FOG;
                  float3 eye : TO_EYE; };
Varyings VS(float3 binormal : BINORMAL, float2 uv : TEXCOORD0, float4 position : POSITION) {
    Varyings o = (Varyings)0;
    o.clip = mul(position, Transform);
    o.uv = uv;
    o.frame[1] = binormal;
    return o;
}
float4 read(sampler2D map, float2 uv) { return tex2D(map, uv); }
struct Pixel { float4 color : COLOR0; float depth : DEPTH; };
Pixel PS(Varyings v) {
    Pixel p = {read(StoneSampler, v.uv) * Tint + texCUBE(Sky, mul(v.eye, v.frame)), 0.5};
    return p;
}
technique Main { pass P0 { VertexShader = compile vs_2_0 VS(); PixelShader = compile ps_2_0 PS(); } }
)";

TEST_F(ShaderCompiler, CompilesDirect3d9EffectFile) {
    const ShaderProgram program = compile_program(write_source("a.fx", direct3d_9_source, "VS", ShaderStage::vertex),
                                                  write_source("a.fx", direct3d_9_source, "PS"));
    EXPECT_THAT(format_locations(program.vertex.inputs), ElementsAre("POSITION@0", "BINORMAL@3", "TEXCOORD@6"));
    EXPECT_THAT(format_locations(program.vertex.outputs),
                ElementsAre("TEXCOORD@6", "TEXCOORD4@10", "FOG@22", "TO_EYE@23"));
    EXPECT_THAT(format_locations(program.fragment.inputs), ElementsAre("TEXCOORD@6", "TEXCOORD4@10", "TO_EYE@23"));
    EXPECT_THAT(format_locations(program.fragment.outputs), ElementsAre("COLOR@0"));

    const std::vector<BlockMember>& members = program.fragment.resources.at(0).members;
    EXPECT_EQ(find_by_name(members, "Transform").semantic, "WORLDVIEWPROJECTION");
    EXPECT_THAT(find_by_name(members, "Tint").default_value, ElementsAre(1, 0.5, -0.25, 1));
    EXPECT_THAT(find_by_name(members, "Gain").default_value, ElementsAre(3));
    EXPECT_THAT(find_by_name(members, "Bias").default_value, ElementsAre(-1));
    EXPECT_THAT(find_by_name(members, "Lit").default_value, ElementsAre(1));
    const BlockMember& rows = find_by_name(members, "Rows");
    EXPECT_THAT(rows.default_value, ElementsAre(1, 2, 3, 4, 5, 6));
    EXPECT_THAT((std::array{rows.vector_count, rows.vector_stride, rows.component_count, rows.component_stride}),
                ElementsAre(2, 4, 3, 16));

    const ShaderResource& stone = find_by_name(program.fragment.resources, "StoneSampler");
    EXPECT_EQ(stone.alias, "Stone");
    EXPECT_EQ(stone.sampler_overrides.filter, TextureFilter::nearest);
    EXPECT_EQ(stone.sampler_overrides.u, WrapMode::clamp);
    EXPECT_EQ(find_by_name(program.fragment.resources, "Sky").texture_type, TextureType::cube);
}

TEST_F(ShaderCompiler, CompilesDirect3d10EffectFile) {
    constexpr std::string_view text = R"(
        Texture2D<float4> Diffuse : register(t0);
        sampler Linear : register(s0) { Filter = MIN_MAG_MIP_LINEAR; AddressV = Mirror; };
        struct Lamp { float3 position; float power; };
        cbuffer PerFrame : register(b0) { matrix World; float Gain = 4; Lamp Lamps[2]; };
        BlendState Off { BlendEnable[0] = FALSE; };
        void VS(float4 p : POSITION, out float4 clip : SV_POSITION, out float3 world : POSITION) {
            clip = mul(p, World);
            world = p.xyz;
        }
        float4 PS(float3 world : POSITION, float4 clip : SV_POSITION) : SV_Target {
            return Diffuse.Sample(Linear, world.xy) * Gain * clip.w;
        }
        technique10 Render { pass P0 { SetVertexShader(CompileShader(vs_4_0, VS())); } })";
    const ShaderProgram program =
        compile_program(write_source("a.fx", text, "VS", ShaderStage::vertex), write_source("a.fx", text, "PS"));
    EXPECT_THAT(format_locations(program.fragment.inputs), ElementsAre("POSITION@0"));
    const ShaderResource& sampler = find_by_name(program.fragment.resources, "Linear");
    EXPECT_EQ(sampler.kind, ResourceKind::sampler);
    EXPECT_EQ(sampler.alias, "Diffuse");
    EXPECT_EQ(sampler.sampler_overrides.v, WrapMode::mirror);
    const ShaderResource& block = find_by_name(program.fragment.resources, "PerFrame");
    EXPECT_THAT(find_by_name(block.members, "Gain").default_value, ElementsAre(4));
    EXPECT_EQ(find_by_name(block.members, "Lamps[1].power").offset, 108);
}

TEST_F(ShaderCompiler, ErrorsReportSourceFileAndLine) {
    directory.write("parts/Noise.h", "// noise\n\nfloat noise() { return missing; }\n");
    directory.write("parts/fine.h", "#pragma once\n/* two\nlines */\nfloat fine() { return 1; }");
    for (const std::string name : {"a.hlsl", "a.frag"}) {
        EXPECT_THAT(get_compile_error(name, "\n#include \"Parts\\noise.h\"\nvoid main() {}"),
                    AllOf(HasSubstr("parts/Noise.h:3: "), HasSubstr("missing")));
        EXPECT_THAT(
            get_compile_error(name,
                              "#include \"parts/fine.h\"\n#include <parts/fine.h>\n#include \"relief/semantics.h\"\n"
                              "#if 0\n\n#endif\nuniform float k\n  = 1;\nvoid main() {\n  float x = wrong;\n}"),
            AllOf(HasSubstr(name + ":10: "), HasSubstr("wrong")));
        EXPECT_THAT(get_compile_error(name, "\n\nvoid main() { float x = 1 }\n"), HasSubstr(name + ":3: "));
        EXPECT_THAT(get_compile_error(name, "\n#include \"absent.h\"\n"),
                    AllOf(HasSubstr(name + ":2: "), HasSubstr("absent.h")));
        EXPECT_THAT(get_compile_error(name, "void other() {}"), HasSubstr("no function 'main'"));
        EXPECT_THAT(get_compile_error(name, std::string("\xFF\xFEv\0o\0", 6)), HasSubstr("not UTF-8"));
    }
}

TEST_F(ShaderCompiler, ReportsUnguardedIncludeCycles) {
    directory.write("one.h", "#include \"two.h\"\n");
    directory.write("two.h", "#include \"one.h\"\n");
    directory.write("guarded.h", "#ifndef GUARDED\n#define GUARDED\n#include \"guarded.h\"\n#endif\n");
    for (const std::string name : {"a.hlsl", "a.frag"}) {
        EXPECT_THAT(get_compile_error(name, "#include \"one.h\"\n"), HasSubstr("one.h -> two.h -> one.h"));
        EXPECT_EQ(compile_shader(write_source(name, "#include \"guarded.h\"\nvoid main() {}")).dependencies.size(), 2);
    }
}

TEST_F(ShaderCompiler, ModifiedIncludeInvalidatesCache) {
    const ShaderSource shader = write_source("a.frag", "#include \"k.h\"\nvoid main() {}");
    for (const float value : {1.0F, 2.0F, 2.0F}) {
        directory.write("k.h", "uniform float k = " + std::to_string(static_cast<int>(value)) + ";");
        EXPECT_THAT(compile_shader(shader).resources.at(0).members.at(0).default_value, ElementsAre(value));
    }
}

TEST_F(ShaderCompiler, RejectsMismatchedStageInterfaces) {
    const ShaderSource vertex =
        write_source("v.hlsl", "float4 main(out float2 uv : TEXCOORD0) : POSITION { uv = 0; return 1; }", "main",
                     ShaderStage::vertex);
    const auto get_link_error = [&](std::string_view text) {
        return get_error_message([&] { compile_program(vertex, write_source("p.hlsl", text)); });
    };
    EXPECT_THAT(get_link_error("float4 main(float4 x : TEXCOORD2) : COLOR { return x; }"),
                HasSubstr("TEXCOORD2, which"));
    EXPECT_THAT(get_link_error("float4 main(float4 x : TEXCOORD) : COLOR { return x; }"), HasSubstr("wider"));
    const ShaderSource skinned = write_source("s.hlsl", "float4 main(float4 w : BLENDWEIGHT) : POSITION { return w; }",
                                              "main", ShaderStage::vertex);
    EXPECT_THAT(get_error_message(
                    [&] { compile_program(skinned, write_source("p.hlsl", "float4 main() : COLOR { return 1; }")); }),
                HasSubstr("no mesh attribute BLENDWEIGHT"));
}

TEST_F(ShaderCompiler, AcceptsValidSpirvAndRejectsTruncatedSpirv) {
    const std::vector<std::uint32_t> words =
        compile_shader(write_source("a.frag", "uniform float k; out vec4 c; void main() { c = vec4(k); }")).spirv;
    const std::string bytes(reinterpret_cast<const char*>(words.data()), words.size() * 4);
    EXPECT_EQ(compile_shader(write_source("a.spv", bytes)).resources.at(0).members.at(0).name, "k");
    for (std::size_t size = 0; size < bytes.size(); size += 7) {
        EXPECT_THAT(get_compile_error("cut.spv", bytes.substr(0, size)), HasSubstr("cut.spv: "));
    }
}

TEST_F(ShaderCompiler, RejectsTruncatedEffectFiles) {
    for (std::size_t size = 0; size < direct3d_9_source.find("return p"); size += 11) {
        EXPECT_THAT(get_compile_error("cut.fx", direct3d_9_source.substr(0, size)), HasSubstr("cut.fx"));
    }
}

}  // namespace
}  // namespace relief::test
