#include <format>
#include <memory>

#include "apps/cli/command.hpp"
#include "base/files.hpp"
#include "heightfield/normal_convention_names.hpp"
#include "relief/material.hpp"

namespace relief::cli {
namespace {

struct HeightArguments {
    std::string input;
    std::string output;
    std::optional<NormalMapConvention> green;
    std::optional<WrapModes> edge;
    bool invert = false;
    int bits = 0;  ///< 0 selects the output format's maximum
};

void run_height(const HeightArguments& arguments, Context& context) {
    check_not_overwriting(arguments.input, arguments.output);
    const int max_bits =
        get_storage_format({1, 1, 1, ComponentType::u16}, arguments.output).component_type == ComponentType::u8 ? 8
                                                                                                                : 16;
    if (arguments.bits > max_bits) throw Error(arguments.output, "the format cannot store 16 bits per channel");
    const int bits = arguments.bits == 0 ? max_bits : arguments.bits;
    FoundHeights reconstruction = height_from_normal_map(read_image(arguments.input), arguments.input, arguments.green,
                                                         arguments.edge, context.progress);
    if (arguments.invert) invert_heights(reconstruction.heights);
    const Image image =
        convert_image(to_image(reconstruction.heights), 1, bits == 8 ? ComponentType::u8 : ComponentType::u16);
    context.progress.throw_if_cancelled();
    write_image(arguments.output, image);

    context.console.log(std::format("{}: {} bits, green {}, edge {}, depth {:.4g}", arguments.output, bits,
                                    to_string(reconstruction.normal_convention), to_string(reconstruction.edge),
                                    reconstruction.depth));
    context.result = {{"green", to_string(reconstruction.normal_convention)},
                      {"green_confidence", reconstruction.convention_confidence},
                      {"edge", to_string(reconstruction.edge)},
                      {"depth", reconstruction.depth}};
}

Action declare_height(CLI::App& app) {
    const auto arguments = std::make_shared<HeightArguments>();
    app.add_option("NORMAL", arguments->input, "A tangent-space normal map")->required();
    app.add_option("-o,--output", arguments->output, "Output height map")->required();
    add_enum_option<NormalMapConvention>(app, "--green", arguments->green,
                                         "Y convention: up (OpenGL) or down (DirectX) (default: detected)");
    add_wrap_mode_option(app, arguments->edge, "Wrap mode, for both axes or per axis (default: detected)");
    app.add_flag("--invert", arguments->invert, "Invert the output (white is low)");
    app.add_option("--bits", arguments->bits, "Bits per texel (default: 16, but 8 in TGA and JPEG)")
        ->check(CLI::IsMember({8, 16}));
    return [arguments](Context& context) { run_height(*arguments, context); };
}

const Command height_command(30, "height", "Reconstruct a height map from a normal map",
                             "relief height brick_normal.png -o brick_height.png", declare_height);

}  // namespace
}  // namespace relief::cli
