// The subcommand interface. Each *_command.cpp defines one `const Command`, whose constructor registers it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <CLI/App.hpp>
#include <nlohmann/json.hpp>

#include "apps/cli/console.hpp"
#include "base/names.hpp"

namespace relief::cli {

/// The console, progress callback and result of a running command.
struct Context {
    Console& console;
    Progress progress;
    nlohmann::json result = nlohmann::json::object();  ///< printed by --json
    bool failed = false;  ///< exit with status 1; the command has already logged its errors
};

using Action = std::function<void(Context&)>;

struct Command {
    /// `declare` adds the command's options and returns the action to run after parsing. --help lists commands by
    /// ascending `sort_order`.
    Command(int command_order, std::string command_name, std::string command_summary, std::string command_example,
            std::function<Action(CLI::App&)> declare_options);

    int sort_order;
    std::string name;
    std::string summary;
    std::string example;
    std::function<Action(CLI::App&)> declare;
};

std::vector<const Command*>& get_commands();

/// Adds an option whose value is one of `Enum`'s names. `target` is an `Enum` or a `std::optional<Enum>`.
template <typename Enum, typename Target>
CLI::Option* add_enum_option(CLI::App& app, const std::string& flag, Target& target, const std::string& help) {
    const auto store = [&target](const std::string& name) {
        const Enum value = *parse_enum<Enum>(name);
        target = value;
    };
    return app.add_option_function<std::string>(flag, store, help)
        ->check(CLI::IsMember(get_enum_names<Enum>()))
        ->type_name("");
}

/// Adds `--edge wrap|clamp|X,Y`.
CLI::Option* add_wrap_mode_option(CLI::App& app, std::optional<WrapModes>& target, const std::string& help);

/// Adds --force, for a command that writes through an OutputManifest.
void add_force_flag(CLI::App& app, bool& target);

/// Prints `warnings` about the output directory, and adds them to the JSON result.
void report_output_warnings(Context& context, const std::vector<std::string>& warnings);

}  // namespace relief::cli
