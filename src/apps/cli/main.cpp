#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <new>
#include <system_error>

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "apps/cli/command.hpp"
#include "base/parallel.hpp"

namespace relief::cli {
namespace {

enum ExitStatus { success = 0, bad_input = 1, bad_usage = 2, interrupted = 130 };

struct SharedOptions {
    bool json = false;
    int threads = 0;
};

/// Shows an option's allowed values or value name, and omits CLI11's type and constraint annotations.
class HelpFormatter : public CLI::Formatter {
public:
    HelpFormatter() { column_width(32); }

    std::string make_option_opts(const CLI::Option* option) const override {
        if (option->get_type_size() == 0 || option->get_positional()) return "";
        const std::string type = option->get_type_name();
        if (const std::size_t open_brace = type.find('{'); open_brace != std::string::npos) {
            std::string choices = type.substr(open_brace + 1, type.find('}') - open_brace - 1);
            std::ranges::replace(choices, ',', '|');
            return ' ' + choices;
        }
        const std::string name = type.substr(0, type.find('[') < type.find(':') ? type.size() : type.find(':'));
        if (name == "INT" || name == "UINT" || name == "FLOAT") return " N";
        return name == "TEXT" && option->check_lname("output") ? " OUT" : ' ' + name;
    }
};

/// Rejects non-finite values of float options: CLI11 parses "nan" and "inf", and NaN passes its range checks.
void add_finite_validators(CLI::App& parser) {
    const auto validate_finite = [](const std::string& text) {
        return std::isfinite(std::strtof(text.c_str(), nullptr)) ? "" : text + " is not a finite number";
    };
    for (CLI::Option* option : parser.get_options()) {
        if (option->get_type_name().starts_with("FLOAT")) option->check(validate_finite);
    }
    for (CLI::App* group : parser.get_subcommands({})) add_finite_validators(*group);
}

/// The message names the command's input and the options that reduce its memory use.
std::string format_out_of_memory_message(const CLI::App& parser) {
    std::string message = "out of memory; close other programs, or try a smaller input";
    for (const std::string option : {"--size", "--max-size", "--budget", "--texture-memory"}) {
        if (parser.get_option_no_throw(option) != nullptr) message += ", a smaller " + option;
    }
    message += " or fewer --threads";
    const auto inputs =
        parser.get_options([](const CLI::Option* option) { return option->get_positional() && !option->empty(); });
    return inputs.empty() ? message : inputs[0]->results()[0] + ": " + message;
}

ExitStatus run_command(const CLI::App& parser, const Action& action, const SharedOptions& options) {
    Console console;
    Context context{.console = console, .progress = console.make_progress()};
    const auto fail = [&](ExitStatus status, const std::string& message) {
        console.log("relief: " + message);
        context.result = {{"error", message}};
        return status;
    };
    ExitStatus status = success;
    try {
        run_with_thread_limit(options.threads, [&] { action(context); });
        status = context.failed ? bad_input : success;
    } catch (const Cancelled&) {
        status = fail(interrupted, "interrupted");
    } catch (const CLI::ParseError& error) {
        status = fail(bad_usage, error.what());
    } catch (const std::bad_alloc&) {
        status = fail(bad_input, format_out_of_memory_message(parser));
    } catch (const std::system_error& error) {
        // Thread creation fails with one of these codes if the stack cannot be allocated.
        const bool is_out_of_memory =
            error.code() == std::errc::not_enough_memory || error.code() == std::errc::resource_unavailable_try_again;
        status = fail(bad_input, is_out_of_memory ? format_out_of_memory_message(parser) : error.what());
    } catch (const std::exception& error) {
        status = fail(bad_input, error.what());
    }
    if (options.json)
        std::cout << context.result.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
    return std::cout.flush() ? status : fail(bad_input, "cannot write to standard output");
}

ExitStatus parse_and_run(int argc, char** argv) {
    CLI::App app("Relief gives flat materials true depth: it bakes cone maps and renders them.", "relief");
    app.formatter(std::make_shared<HelpFormatter>());
    app.set_version_flag("--version", "relief " RELIEF_VERSION);
    app.footer("Example:\n  relief bake Rocks007 -o rocks && relief render rocks/material.toml -o rocks.png");
    app.require_subcommand(0, 1);

    SharedOptions options;
    std::map<const CLI::App*, Action> actions;
    std::vector<std::string> names;
    std::ranges::sort(get_commands(), {}, &Command::sort_order);
    for (const Command* command : get_commands()) {
        CLI::App* parser = app.add_subcommand(command->name, command->summary);
        names.push_back(command->name);
        parser->footer("Example:\n  " + command->example);
        actions[parser] = command->declare(*parser);
        add_finite_validators(*parser);
        parser->add_option("--threads", options.threads, "Use at most this many threads (default: all cores)")
            ->check(CLI::Range(1, 4096).description(""));
        parser->add_flag("--json", options.json, "Print the result as one JSON object on standard output");
    }

    if (argc > 1 && argv[1][0] != '-' && !std::ranges::contains(names, argv[1])) {
        std::cerr << "relief: unknown command '" << argv[1] << "'; did you mean '" << find_closest_name(argv[1], names)
                  << "'? relief --help lists them\n";
        return bad_usage;
    }
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? success : bad_usage;
    }
    if (app.get_subcommands().empty()) {
        std::cerr << app.help();
        return bad_usage;
    }
    const CLI::App* subcommand = app.get_subcommands().front();
    return run_command(*subcommand, actions.at(subcommand), options);
}

}  // namespace
}  // namespace relief::cli

int main(int argc, char** argv) {
    return relief::cli::parse_and_run(argc, argv);
}
