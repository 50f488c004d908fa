#include <algorithm>
#include <format>
#include <memory>

#include "apps/cli/command.hpp"
#include "base/files.hpp"
#include "relief/image.hpp"

namespace relief::cli {
namespace {

struct ConvertArguments {
    std::string input;
    std::string output;
    int bits = 0;
    bool color = false;
};

ImageInfo select_output_format(ImageInfo info, const ConvertArguments& arguments) {
    if (arguments.bits != 0)
        info.component_type =
            arguments.bits == 8 ? ComponentType::u8 : (arguments.bits == 16 ? ComponentType::u16 : ComponentType::f32);
    const ImageInfo output_format = get_storage_format(info, arguments.output);
    const bool uses_half_floats = arguments.bits == 16 && output_format.component_type == ComponentType::f32;
    if (arguments.bits != 0 && output_format.component_type != info.component_type && !uses_half_floats) {
        throw CLI::ValidationError(
            "--bits", std::format("{}: the format cannot store {} bits per channel", arguments.output, arguments.bits));
    }
    return output_format;
}

void report_losses(Console& console, const Image& image, const ImageInfo& output_format,
                   const ConvertArguments& arguments) {
    const auto log_loss = [&](std::string_view loss) { console.log(std::format("{}: {}", arguments.output, loss)); };
    if (output_format.channels < image.channels) log_loss("alpha is dropped");
    if (output_format.component_type >= image.component_type) return;
    if (arguments.bits == 0)
        log_loss(std::format("samples are rounded to {} bits", 8 * get_component_size(output_format.component_type)));
    const auto in_range = [](float value) { return value >= 0 && value <= 1; };
    if (image.component_type == ComponentType::f32 &&
        !std::all_of(image.row<float>(0), image.row<float>(image.height), in_range)) {
        log_loss("values outside [0, 1] are clamped");
    }
}

void run_convert(const ConvertArguments& arguments, Context& context) {
    get_storage_format({}, arguments.output);  // rejects an unsupported extension before reading the input
    check_not_overwriting(arguments.input, arguments.output);
    Image image = read_image(arguments.input);
    const ImageInfo output_format = select_output_format(image, arguments);
    report_losses(context.console, image, output_format, arguments);
    if (output_format != image) {
        image = convert_image(image, output_format.channels, output_format.component_type,
                              arguments.color ? ColorSpace::srgb : ColorSpace::linear);
    }
    context.progress.throw_if_cancelled();
    const std::string bytes =
        encode_image(image, arguments.output, {.half_floats = arguments.bits == 16, .srgb = arguments.color});
    context.progress.throw_if_cancelled();
    write_file(arguments.output, bytes);
    context.result = {{"output", arguments.output},
                      {"width", output_format.width},
                      {"height", output_format.height},
                      {"channels", output_format.channels}};
}

Action declare_convert(CLI::App& app) {
    const auto arguments = std::make_shared<ConvertArguments>();
    app.add_option("IN", arguments->input, "PNG, JPEG, TGA, BMP, TIFF, EXR, HDR, DDS or KTX2")->required();
    app.add_option("OUT", arguments->output, "Output file: .png, .tga, .jpg, .tif, .exr, .dds or .ktx2")->required();
    app.add_option("--bits", arguments->bits,
                   "Bits per channel (default: the input's, if the output format supports it)")
        ->check(CLI::IsMember({8, 16, 32}));
    app.add_flag("--color", arguments->color,
                 "Treat as color: sRGB in integer formats, linear in float formats (default: no conversion)");
    return [arguments](Context& context) { run_convert(*arguments, context); };
}

const Command convert_command(40, "convert", "Convert an image to another format",
                              "relief convert height.exr height.png", declare_convert);

}  // namespace
}  // namespace relief::cli
