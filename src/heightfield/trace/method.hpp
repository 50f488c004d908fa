// A material's tracing options. The enum values match the constants in shaders/relief/trace.h.
#pragma once

#include "base/names.hpp"
#include "relief/cone.hpp"

namespace relief {

enum class Method { flat, normal, offset, binary, linear, cone_step, relaxed, cone };

template <>
inline constexpr auto enum_names<Method> =
    std::to_array<std::string_view>({"flat", "normal", "offset", "binary", "linear", "cone-step", "relaxed", "cone"});

/// Returns the kind of cone map that `method` requires.
constexpr ConeKind get_cone_kind(Method method) {
    return method == Method::cone_step ? ConeKind::conservative : ConeKind::relaxed;
}

}  // namespace relief
