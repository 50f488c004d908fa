#include <memory>

#include "apps/cli/command.hpp"
#include "apps/demo/starter.hpp"

namespace relief::cli {
namespace {

struct NewArguments {
    std::string kind;
    std::string name;
    std::string output_directory;
    std::string language = "hlsl";
};

void run_new(const NewArguments& arguments, Context& context) {
    const auto files =
        write_starter_effect(std::filesystem::path(arguments.output_directory) / arguments.name,
                             arguments.language == "hlsl" ? StarterLanguage::hlsl : StarterLanguage::glsl);
    for (const std::filesystem::path& file : files) {
        context.console.log("Wrote " + file.string());
        context.result["files"].push_back(file.string());
    }
    context.console.log("View it with: relief view " + files.back().string());
}

Action declare_new(CLI::App& app) {
    const auto arguments = std::make_shared<NewArguments>();
    app.add_option("KIND", arguments->kind, "Type of asset to create")->required()->check(CLI::IsMember({"effect"}));
    app.add_option("NAME", arguments->name,
                   "Base name of the files: NAME.hlsl, NAME.effect.toml, NAME.material.toml, NAME.scene.toml")
        ->required();
    app.add_option("-o,--output", arguments->output_directory, "Output directory (default: the working directory)")
        ->type_name("DIR");
    app.add_option("--language", arguments->language, "Shader language (default: hlsl)")
        ->check(CLI::IsMember({"hlsl", "glsl"}));
    return [arguments](Context& context) { run_new(*arguments, context); };
}

const Command new_command(64, "new", "Create an effect from a template: a lit shader, a material and a scene",
                          "relief new effect toon && relief render toon.scene.toml -o toon.png", declare_new);

}  // namespace
}  // namespace relief::cli
