#include <format>

#include <draco/compression/decode.h>
#include <meshoptimizer.h>

#include "geometry/import/gltf/document.hpp"
#include "geometry/import/text_reader.hpp"

namespace relief::mesh_import {

DracoPrimitive decode_draco(std::string_view bytes, const Json& extension) {
    draco::DecoderBuffer buffer;
    buffer.Init(bytes.data(), bytes.size());
    const auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) extension.fail(std::format("cannot be decoded: {}", decoded.status().error_msg()));
    const draco::Mesh& mesh = *decoded.value();
    check_triangle_count(mesh.num_faces());

    DracoPrimitive primitive{.vertex_count = mesh.num_points()};
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
        for (const draco::PointIndex& corner : mesh.face(face)) primitive.indices.push_back(corner.value());
    }
    for (int i = 0; i < mesh.num_attributes(); ++i) {
        const draco::PointAttribute& attribute = *mesh.attribute(i);
        std::vector<glm::vec4>& values = primitive.attributes[attribute.unique_id()];
        values.resize(mesh.num_points(), glm::vec4(0, 0, 0, 1));
        const auto component_count = std::min<std::int8_t>(attribute.num_components(), 4);
        for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
            attribute.ConvertValue(attribute.mapped_index(point), component_count, &values[point.value()].x);
        }
    }
    return primitive;
}

std::string decode_meshopt(std::string_view bytes, const Json& extension) {
    const std::size_t count = extension["count"].as_unsigned();
    const std::size_t stride = extension["byteStride"].as_unsigned();
    const std::string_view mode = extension["mode"].as_string();
    const std::string_view filter = extension["filter"].as_string("NONE");
    // meshoptimizer asserts on these requirements of the extension's specification, so validate them first.
    const bool is_attributes = mode == "ATTRIBUTES" && stride % 4 == 0 && stride > 0 && stride <= 256 &&
                               (filter == "NONE" || filter == "EXPONENTIAL" ||
                                (filter == "QUATERNION" && stride == 8) || (filter == "OCTAHEDRAL" && stride <= 8));
    const bool is_indices = (mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0)) &&
                            (stride == 2 || stride == 4) && filter == "NONE";
    if (!is_attributes && !is_indices) {
        extension.fail(std::format("has an invalid combination: mode={}, filter={}, count={}, byteStride={}",
                                   make_printable(mode), make_printable(filter), count, stride));
    }
    if (count * stride > 64 * bytes.size()) {
        extension.fail(
            std::format("has count={} and byteStride={}, too large for byteLength={}", count, stride, bytes.size()));
    }

    std::string decoded(count * stride, '\0');
    using Decoder = int (*)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t);
    const Decoder decode = is_attributes       ? meshopt_decodeVertexBuffer
                           : mode == "INDICES" ? Decoder{meshopt_decodeIndexSequence}
                                               : Decoder{meshopt_decodeIndexBuffer};
    if (decode(decoded.data(), count, stride, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()) !=
        0) {
        extension.fail("cannot be decoded");
    }
    if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(decoded.data(), count, stride);
    if (filter == "QUATERNION") meshopt_decodeFilterQuat(decoded.data(), count, stride);
    if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(decoded.data(), count, stride);
    return decoded;
}

}  // namespace relief::mesh_import
