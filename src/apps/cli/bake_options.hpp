// Bake options and the printout of detected parameters, shared by every command that bakes.
#pragma once

#include "apps/cli/command.hpp"
#include "relief/material.hpp"

namespace relief::cli {

void add_bake_options(CLI::App& app, FindOptions& find_options, BakeOptions& options);

void print_detected_parameters(Console& console, const MaterialSource& source, const DetectedParameters& parameters);

}  // namespace relief::cli
