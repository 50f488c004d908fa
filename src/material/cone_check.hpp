// Whether a cone map still fits its own heights, and if not, what was done to it.
#pragma once

#include <optional>

#include "core/names.hpp"
#include "relief/cone.hpp"

namespace relief {

enum class Suspect {
    none,
    compression,
    gamma,
    resizing,
    mips,       ///< the first level is sound, but others were made by averaging it
    precision,  ///< 16-bit heights were cut to 8
    options,    ///< it is a sound cone map of another kind or edge
    unknown,
};

template <>
inline constexpr auto enum_names<Suspect> = std::to_array<std::string_view>(
    {"none", "compression", "gamma", "resizing", "mips", "precision", "options", "unknown"});

/// How stored cones compare with the exact ones.
struct ConeErrors {
    double too_wide = 0;    ///< the part of the texels
    double too_narrow = 0;  ///< the part of them that is two codes or more under the exact cone
    double widest = 1;      ///< the greatest stored ratio ÷ exact ratio
    double mean_codes = 0;  ///< the mean absolute difference
};

struct ConeVerdict {
    ConeOptions options;  ///< that it was held to
    int levels = 1;
    int level = 0;  ///< the first that is damaged, which `errors` are of
    ConeErrors errors;
    Suspect suspect = Suspect::none;
    ConeOptions fitting_options;  ///< with Suspect::options

    [[nodiscard]] bool valid() const { return suspect == Suspect::none; }
};

/// Searches every level of the file again. `kind` and `edge` overrule the file's text, and the defaults stand in for
/// it.
ConeVerdict check_cone_file(const std::filesystem::path& path, std::optional<ConeKind> kind = {},
                            std::optional<Edges> edge = {}, const Progress& progress = {});

}  // namespace relief
