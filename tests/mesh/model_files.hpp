// Shared fixtures and matchers for the model import tests.
#pragma once

#include <algorithm>
#include <utility>

#include <glm/geometric.hpp>

#include "geometry/model.hpp"
#include "support/testing.hpp"

namespace relief::test {

MATCHER_P(is_near, expected, testing::PrintToString(std::vector(&expected[0], &expected[0] + expected.length()))) {
    *result_listener << testing::PrintToString(std::vector(&arg[0], &arg[0] + arg.length()));
    return glm::distance(arg, expected) < 1e-4F;
}

template <typename T>
std::string pack_values(std::initializer_list<T> values) {
    return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

inline std::string replace_all(std::string text, std::string_view from, std::string_view to) {
    EXPECT_THAT(text, HasSubstr(from));
    for (auto offset = text.find(from); offset != std::string::npos; offset = text.find(from, offset + to.size())) {
        text.replace(offset, from.size(), to);
    }
    return text;
}

/// Returns the signed area of the mesh projected onto the XY plane. Triangles that face −Z are negative.
inline float compute_signed_area_xy(const Mesh& mesh) {
    float area = 0;
    for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
        const auto get_position = [&](std::size_t k) { return mesh.vertices[mesh.indices[i + k]].position; };
        area += glm::cross(get_position(1) - get_position(0), get_position(2) - get_position(0)).z / 2;
    }
    return area;
}

inline Vertex find_vertex(const Mesh& mesh, glm::vec3 position) {
    for (const Vertex& vertex : mesh.vertices) {
        if (glm::distance(vertex.position, position) < 1e-4F) return vertex;
    }
    ADD_FAILURE() << "no vertex at " << position.x << ' ' << position.y << ' ' << position.z;
    return {};
}

/// Checks the Mesh invariants that mesh.hpp documents.
inline bool is_valid_model(const Model& model) {
    const auto is_unit = [](glm::vec3 vector) { return std::abs(glm::length(vector) - 1) < 1e-4F; };
    for (const Mesh& mesh : model.meshes) {
        for (const Vertex& vertex : mesh.vertices) {
            const bool is_finite = vertex.position * 0.0F + vertex.dp_du * 0.0F + vertex.dp_dv * 0.0F == glm::vec3(0);
            if (!is_finite || !is_unit(vertex.normal) || !is_unit(vertex.tangent) || std::abs(vertex.tangent.w) != 1)
                return false;
        }
        if (std::ranges::max(mesh.indices) >= mesh.vertices.size()) return false;
        if (std::cmp_greater_equal(mesh.material, model.materials.size())) return false;
    }
    return true;
}

class ModelFileTest : public testing::Test {
protected:
    [[nodiscard]] Model load(const std::string& name, std::string_view bytes, const ImportOptions& options = {}) const {
        Model model = import_model(directory.write(name, bytes), options);
        EXPECT_TRUE(is_valid_model(model));
        return model;
    }

    [[nodiscard]] std::string get_load_error(const std::string& name, std::string_view bytes) const {
        std::string message = get_error_message([&] { import_model(directory.write(name, bytes)); });
        EXPECT_THAT(message, AllOf(HasSubstr(name), testing::Not(HasSubstr("\n"))));
        return message;
    }

    /// Expects each truncation and a mutation of each byte of `bytes` to give either a valid model or an Error.
    void expect_handles_corruption(const std::string& name, const std::string& bytes) const {
        std::size_t error_count = 0;
        for (std::size_t i = 0; i < bytes.size(); ++i) {
            std::string changed = bytes;
            changed[i] = "9\xFF-"[i % 3];
            for (const std::string& corrupted : {bytes.substr(0, i), changed}) {
                try {
                    ASSERT_TRUE(is_valid_model(import_model(directory.write(name, corrupted)))) << "at byte " << i;
                } catch (const Error&) {
                    ++error_count;
                }
            }
        }
        EXPECT_GT(error_count, 0U);
    }

    TempDirectory directory;
};

}  // namespace relief::test
