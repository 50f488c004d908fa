// Test materials whose hits are known exactly, and can be decoded from a rendered image.
#pragma once

#include <functional>

#include "fixtures/process.hpp"
#include "pipeline/export/export.hpp"

namespace relief::test {

/// Contains the metacharacters of HTML, JavaScript, shaders, Mustache and the shell.
inline const std::string metacharacter_name = "岩 \"wet\" it's <!--<script>`${x}` {{depth}} &amp; *%#;:é";

/// `function` returns the height at (u, v), which is clamped to [0, 1].
HeightMap make_height_map(int width, int height, const std::function<double(double u, double v)>& function);

/// Has no rotational or mirror symmetry: it consists of a cliff, a ramp, a terrace and a pillar.
HeightMap make_pit(int width, int height);

/// A white disc on black, with a sloped rim.
HeightMap make_disc();

/// Writes maps that encode the hit: its u and v as red and green emission, and the incident light as blue.
void write_uv_encoding_maps(const std::filesystem::path& directory);

/// Decodes the uv at a pixel of an image rendered with those maps.
std::array<double, 2> decode_uv(const Image& image, int x, int y);

ProcessResult run_export(const std::filesystem::path& source, Engine engine, const std::filesystem::path& directory,
                         const std::vector<std::string>& extra_arguments = {});

}  // namespace relief::test
