// End-to-end time of `relief export`, compared with `relief bake`, which does the same decoding and cone search.

#include <format>

#include "bench.hpp"
#include "fixtures/paths.hpp"
#include "fixtures/process.hpp"
#include "pipeline/export/export.hpp"

namespace relief::bench {
namespace {

std::string time_command(std::vector<std::string> arguments) {
    const test::TempDirectory temp_directory;
    arguments.insert(arguments.end(), {"-o", temp_directory.path()});
    return std::format("{:.2f}", time_relief(arguments).seconds);
}

void run_exports() {
    require_data();
    std::vector<std::string> columns = get_enum_names<Engine>();
    columns.insert(columns.begin(), {"seconds", "`bake`"});
    print_header(columns);
    for (const char* name : {"Rocks007", "rusty_metal_grid", "plastered_stone_wall"}) {
        const std::string source = test::get_data_path("materials") / name;
        std::vector<std::string> row{name, time_command({"bake", source})};
        for (const std::string& engine : get_enum_names<Engine>())
            row.push_back(time_command({"export", source, "--to", engine}));
        print_row(row);
    }
}

const BenchmarkRegistration exports("export", "Exporting a material", run_exports);

}  // namespace
}  // namespace relief::bench
