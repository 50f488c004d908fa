// Type-checked access to glTF JSON. Each error includes the JSON path, such as "meshes[2].primitives[0].indices".
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace relief::mesh_import {

/// A possibly absent JSON value, which shares ownership of the document. Errors are thrown as ParseError.
class Json {
public:
    static Json parse(std::string_view text);

    explicit operator bool() const { return value_ != nullptr; }

    /// Returns an absent value if this object or its member `key` is absent.
    Json operator[](std::string_view key) const;
    [[nodiscard]] Json get_extension(std::string_view name) const { return (*this)["extensions"][name]; }

    /// 0 if the array is absent.
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] Json get_element(std::size_t index) const;
    [[nodiscard]] std::vector<Json> get_elements() const;

    /// Interpret this value as a bounds-checked index into `array`, and return the index or the element.
    [[nodiscard]] std::size_t as_index_into(const Json& array) const;
    [[nodiscard]] Json dereference_in(const Json& array) const { return array.get_element(as_index_into(array)); }

    /// Requires an integer from 0 to 2^40, so that sums and small multiples cannot overflow.
    [[nodiscard]] std::size_t as_unsigned() const;
    [[nodiscard]] std::size_t as_unsigned(std::size_t default_value) const {
        return *this ? as_unsigned() : default_value;
    }
    [[nodiscard]] float as_float(float default_value) const;
    [[nodiscard]] bool as_bool() const;
    [[nodiscard]] std::string_view as_string(std::string_view default_value = "") const;

    /// Floats is a glm vector, quaternion or matrix type.
    template <typename Floats>
    [[nodiscard]] Floats as_floats(Floats default_value) const {
        read_floats({reinterpret_cast<float*>(&default_value), sizeof default_value / sizeof(float)});
        return default_value;
    }

    [[noreturn]] void fail(std::string_view message) const;

private:
    Json(std::shared_ptr<const nlohmann::json> value, std::string json_path);
    void read_floats(std::span<float> values) const;

    std::shared_ptr<const nlohmann::json> value_;
    std::string json_path_;
};

}  // namespace relief::mesh_import
