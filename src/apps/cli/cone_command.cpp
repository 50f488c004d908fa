#include <memory>

#include "apps/cli/command.hpp"
#include "base/files.hpp"
#include "heightfield/cone_names.hpp"
#include "image/names.hpp"
#include "material/cone_file.hpp"
#include "material/height_file.hpp"
#include "render/bake_gpu/cone_gpu.hpp"

namespace relief::cli {
namespace {

struct ConeArguments {
    std::string input;
    std::string output;
    std::string device = "cpu";
    std::optional<WrapModes> edge;
    HeightFileOptions heights;
    ConeFileOptions file;
};

void run_cone(ConeArguments arguments, Context& context) {
    ConeFileOptions& file = arguments.file;
    file.cones.edge = arguments.heights.edge = arguments.edge.value_or(WrapModes());
    const int bits = get_cone_file_bits(arguments.output, file);
    check_not_overwriting(arguments.input, arguments.output);
    context.progress.update("reading", 0);
    HeightMap heights = read_heights(arguments.input, arguments.heights);
    context.result = {{"output", arguments.output},         {"width", heights.width},
                      {"height", heights.height},           {"kind", to_string(file.cones.kind)},
                      {"edge", to_string(file.cones.edge)}, {"bits", bits}};
    if (arguments.device == "gpu") {
        file.search = [search = GpuConeSearch(gpu::Device::get_shared())](const auto&... search_arguments) {
            return search.find_cones(search_arguments...).codes;
        };
    }
    const std::string bytes = bake_cone_file(std::move(heights), arguments.output, file, context.progress);
    context.progress.throw_if_cancelled();
    write_file(arguments.output, bytes);
}

Action declare_cone(CLI::App& app) {
    const auto arguments = std::make_shared<ConeArguments>();
    app.add_option("HEIGHT", arguments->input, "A height map (white is high); its values are not normalized")
        ->required();
    app.add_option("-o,--output", arguments->output, "Output file: .png, .tif, .exr, .tga; or .ktx2, .dds with mips")
        ->required();
    add_enum_option<ConeKind>(app, "--kind", arguments->file.cones.kind,
                              "Relaxed cones (the default) let a ray enter the surface; conservative ones do not");
    add_wrap_mode_option(app, arguments->edge, "Wrap mode, for both axes or per axis (default: wrap)");
    app.add_flag("--invert", arguments->heights.invert, "The input is a depth map (white is low)");
    add_enum_option<Channel>(app, "--channel", arguments->heights.channel,
                             "The channel that stores the heights (default: r)");
    auto* bits = app.add_option("--bits", arguments->file.bits, "Bits per channel (default: 16, but 8 in TGA)")
                     ->check(CLI::IsMember({8, 16}));
    app.add_flag("--half", arguments->file.half_floats, "Half floats (RG16F), in .ktx2 or .dds")->excludes(bits);
    app.add_option("--cone-size,--max-size", arguments->heights.max_size,
                   "First downsample to this maximum width and height")
        ->check(CLI::Range(1, max_image_dimension).description(""));
    app.add_option("--device", arguments->device,
                   "Device that computes the cones (default: cpu); the output is identical")
        ->check(CLI::IsMember({"cpu", "gpu"}));
    return [arguments](Context& context) { run_cone(*arguments, context); };
}

const Command cone_command(35, "cone", "Compute a cone map from a height map",
                           "relief cone height.png -o cone.png --edge clamp", declare_cone);

}  // namespace
}  // namespace relief::cli
