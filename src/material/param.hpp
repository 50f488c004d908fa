// A parameter value from a user's file, with its source location.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include <glm/vec4.hpp>

#include "base/names.hpp"
#include "base/shader_source.hpp"

namespace relief {

/// The location of a value in a file. A `line` of 0 means that the value was generated for `file`, not read from it.
struct SourceLocation {
    std::filesystem::path file;
    int line = 0;
    std::string key;  ///< key path, such as "light[1].color"

    /// Throws the Error "FILE:LINE: MESSAGE".
    [[noreturn]] void fail(const std::string& message) const;
    /// Unless `known_names` contains `name`, throws "unknown CATEGORY 'NAME'; did you mean 'NEAREST'?".
    void check_known_name(const std::string& category, const std::string& name,
                          const std::vector<std::string>& known_names) const;
};

/// Each as_*() function throws an Error at `location` if the value has a different type. Numbers are finite.
struct Param {
    using Value = std::variant<bool, std::vector<float>, std::string>;  ///< a scalar is a vector of size 1

    Value value;
    SourceLocation location;

    [[nodiscard]] bool as_bool() const;
    [[nodiscard]] float as_float() const;
    [[nodiscard]] const std::string& as_string() const;
    /// Returns exactly `count` numbers. A scalar is broadcast.
    [[nodiscard]] std::vector<float> as_floats(std::size_t count) const;
    /// Returns linear RGBA from 1, 3 or 4 linear components, or from an sRGB string such as "#00ffff" or
    /// "rgb(0, 255, 255)". Alpha defaults to 1.
    [[nodiscard]] glm::vec4 as_color() const;

    template <typename Enum>
    [[nodiscard]] Enum as_enum() const {
        location.check_known_name("value", as_string(), get_enum_names<Enum>());
        return *parse_enum<Enum>(as_string());
    }
    template <typename Enum, std::size_t Count>
    [[nodiscard]] Enum as_enum(const std::array<Enum, Count>& accepted_values) const {
        location.check_known_name("value", as_string(), get_enum_names(accepted_values));
        return *parse_enum<Enum>(as_string());
    }
    /// Parses one of surface_wrap_modes for both axes ("clip"), or one per axis ("wrap,clamp").
    [[nodiscard]] WrapModes as_wrap_modes() const;
};

enum class ParameterType { number, integer, color, boolean, enumeration };

using Params = std::map<std::string, Param, std::less<>>;

}  // namespace relief
