#include "geometry/import/gltf/json.hpp"

#include <cmath>
#include <format>

#include <nlohmann/json.hpp>

#include "geometry/import/raw_model.hpp"

namespace relief::mesh_import {

Json::Json(std::shared_ptr<const nlohmann::json> value, std::string json_path)
    : value_(std::move(value)), json_path_(std::move(json_path)) {}

Json Json::parse(std::string_view text) {
    try {
        const bool allow_comments = true;
        return {std::make_shared<nlohmann::json>(nlohmann::json::parse(text, nullptr, true, allow_comments)), ""};
    } catch (const nlohmann::json::exception& error) {
        std::string_view message = error.what();
        message.remove_prefix(message.find("] ") + 2);
        throw ParseError(std::format("is not valid JSON: {}", message.substr(0, message.find("; last read"))));
    }
}

void Json::fail(std::string_view message) const {
    throw ParseError(std::format("{} {}", json_path_.empty() ? "the document" : json_path_, message));
}

Json Json::operator[](std::string_view key) const {
    std::string json_path = json_path_.empty() ? std::string(key) : std::format("{}.{}", json_path_, key);
    if (!value_) return {nullptr, std::move(json_path)};
    if (!value_->is_object()) fail("must be an object");
    const auto member = value_->find(key);
    if (member == value_->end() || member->is_null()) return {nullptr, std::move(json_path)};
    return {{value_, &*member}, std::move(json_path)};
}

std::size_t Json::size() const {
    if (value_ && !value_->is_array()) fail("must be an array");
    return value_ ? value_->size() : 0;
}

Json Json::get_element(std::size_t index) const {
    if (index >= size()) fail(std::format("has no element at index {}", index));
    return {{value_, &(*value_)[index]}, std::format("{}[{}]", json_path_, index)};
}

std::vector<Json> Json::get_elements() const {
    std::vector<Json> elements;
    elements.reserve(size());
    for (std::size_t i = 0; i < size(); ++i) elements.push_back(get_element(i));
    return elements;
}

std::size_t Json::as_index_into(const Json& array) const {
    const std::size_t index = as_unsigned();
    if (index >= array.size())
        fail(std::format("is {}, but {} has {} elements", index, array.json_path_, array.size()));
    return index;
}

std::size_t Json::as_unsigned() const {
    if (!value_) fail("is missing");
    const double value = value_->is_number() ? value_->get<double>() : -1;
    if (value < 0 || value > 0x1p40 || value != std::floor(value)) fail("must be an integer between 0 and 2^40");
    return static_cast<std::size_t>(value);
}

float Json::as_float(float default_value) const {
    if (!value_) return default_value;
    if (!value_->is_number() || !std::isfinite(value_->get<float>())) fail("must be a finite number");
    return value_->get<float>();
}

bool Json::as_bool() const {
    if (value_ && !value_->is_boolean()) fail("must be true or false");
    return value_ && value_->get<bool>();
}

std::string_view Json::as_string(std::string_view default_value) const {
    if (!value_) return default_value;
    if (!value_->is_string()) fail("must be a string");
    return value_->get_ref<const std::string&>();
}

void Json::read_floats(std::span<float> values) const {
    if (!value_) return;
    if (size() != values.size()) fail(std::format("has {} numbers; expected {}", size(), values.size()));
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = get_element(i).as_float(0);
}

}  // namespace relief::mesh_import
