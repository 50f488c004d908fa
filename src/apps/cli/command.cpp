#include "apps/cli/command.hpp"

#include <utility>

namespace relief::cli {

Command::Command(int command_order, std::string command_name, std::string command_summary, std::string command_example,
                 std::function<Action(CLI::App&)> declare_options)
    : sort_order(command_order),
      name(std::move(command_name)),
      summary(std::move(command_summary)),
      example(std::move(command_example)),
      declare(std::move(declare_options)) {
    get_commands().push_back(this);
}

std::vector<const Command*>& get_commands() {
    static std::vector<const Command*> registry;
    return registry;
}

CLI::Option* add_wrap_mode_option(CLI::App& app, std::optional<WrapModes>& target, const std::string& help) {
    const auto store = [&target](const std::string& name) {
        target = parse_wrap_modes(name);
        if (!target)
            throw CLI::ValidationError("--edge", "expected wrap, clamp, wrap,clamp or clamp,wrap; got " + name);
    };
    return app.add_option_function<std::string>("--edge", store, help)->type_name("wrap|clamp|X,Y");
}

void add_force_flag(CLI::App& app, bool& target) {
    app.add_flag("--force", target, "Also replace edited outputs, and files that Relief did not write");
}

void report_output_warnings(Context& context, const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) context.console.log(warning);
    context.result["output_warnings"] = warnings;
}

}  // namespace relief::cli
