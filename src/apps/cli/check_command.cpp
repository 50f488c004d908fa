#include <format>
#include <memory>

#include "apps/cli/command.hpp"
#include "heightfield/cone_names.hpp"
#include "material/cone_check.hpp"

namespace relief::cli {
namespace {

struct CheckArguments {
    std::string input;
    std::optional<ConeKind> kind;
    std::optional<WrapModes> edge;
};

std::string format_diagnosis(const ConeValidationResult& validation) {
    switch (validation.probable_cause) {
    case ProbableCause::compression:
        return "Probable cause: lossy compression. Import it uncompressed.";
    case ProbableCause::gamma:
        return "Probable cause: gamma conversion. Import it as linear data, not as sRGB color.";
    case ProbableCause::resizing:
        return "Probable cause: resizing. Import it at its original size, or bake it again with --cone-size.";
    case ProbableCause::mips:
        return "Probable cause: generated mipmaps. Disable them, or bake to .ktx2 or .dds, which store valid ones.";
    case ProbableCause::precision:
        return "Probable cause: heights quantized from 16 to 8 bits. Bake it again with --bits 8.";
    case ProbableCause::options:
        return std::format("It is valid with --kind {} --edge {}.", to_string(validation.matching_options.kind),
                           to_string(validation.matching_options.edge));
    default:
        return "It may have been edited, or may not be a cone map. Bake it again.";
    }
}

std::string format_validation_result(const ConeValidationResult& validation) {
    const ConeErrors& errors = validation.errors;
    const std::string options_text =
        std::format("{}, {}", to_string(validation.options.kind), to_string(validation.options.edge));
    const std::string too_narrow_text =
        std::format("{:.3g}% of its cones are narrower than necessary", 100 * errors.too_narrow_fraction);
    if (validation.is_valid()) {
        return std::format("valid ({}{}){}", options_text,
                           validation.level_count > 1 ? std::format(", {} levels", validation.level_count) : "",
                           errors.too_narrow_fraction > 0 ? "; " + too_narrow_text + ", which adds tracing steps" : "");
    }
    const std::string too_wide_text =
        std::format("{:.3g}% of {} cones are too wide, by up to {:.3g} times", 100 * errors.too_wide_fraction,
                    validation.invalid_level > 0 ? std::format("level {}'s", validation.invalid_level) : "its",
                    errors.max_relative_ratio);
    return std::format("damaged ({}): {}. {}", options_text,
                       errors.too_wide_fraction > 0 ? too_wide_text : too_narrow_text, format_diagnosis(validation));
}

void run_check(const CheckArguments& arguments, Context& context) {
    const ConeValidationResult validation =
        check_cone_file(arguments.input, arguments.kind, arguments.edge, context.progress);
    context.console.log(arguments.input + ": " + format_validation_result(validation));
    context.failed = !validation.is_valid();
    context.result = {{"valid", validation.is_valid()},
                      {"suspect", to_string(validation.probable_cause)},
                      {"kind", to_string(validation.options.kind)},
                      {"edge", to_string(validation.options.edge)},
                      {"levels", validation.level_count},
                      {"level", validation.invalid_level},
                      {"too_wide", validation.errors.too_wide_fraction},
                      {"too_narrow", validation.errors.too_narrow_fraction},
                      {"widest", validation.errors.max_relative_ratio}};
}

Action declare_check(CLI::App& app) {
    const auto arguments = std::make_shared<CheckArguments>();
    app.add_option("CONEMAP", arguments->input, "A cone map, as baked or as read back from an engine")->required();
    add_enum_option<ConeKind>(app, "--kind", arguments->kind,
                              "Expected cone type (default: from metadata, else relaxed)");
    add_wrap_mode_option(app, arguments->edge, "Expected wrap mode (default: from metadata, else wrap)");
    return [arguments](Context& context) { run_check(*arguments, context); };
}

const Command check_command(38, "check", "Validate a cone map and diagnose the cause of any damage",
                            "relief check rocks/cone.png", declare_check);

}  // namespace
}  // namespace relief::cli
