#include "heightfield/gradients.hpp"

#include <algorithm>
#include <atomic>

#include "heightfield/rows.hpp"

namespace relief {

GradientField compute_gradients(const NormalMap& normals, NormalMapConvention convention) {
    GradientField map;
    allocate_arrays({&map.dx, &map.dy, &map.confidence}, normals.width, normals.height);
    std::atomic<bool> has_empty_texels = false;
    for_each_row_simd(normals, [&](int y, float* /*scratch*/) {
        const Normal* row = normals.row(y);
        float* dx = map.dx.row(y);
        float* dy = map.dy.row(y);
        float* confidence = map.confidence.row(y);
        for_each_column(normals.width, 0, WrapMode::clamp, [=](int x, auto /*wrap_x*/) {
            const Gradient gradient = compute_gradient(row[x], convention);
            const float length_squared = std::min(get_length_squared(row[x]), 1.0F);
            const auto is_filled = static_cast<float>(!is_empty(row[x]));
            dx[x] = is_filled * gradient.dx;
            dy[x] = is_filled * gradient.dy;
            confidence[x] = is_filled * length_squared * length_squared;
        });
        if (std::count(confidence, confidence + normals.width, 0.0F) > 0) has_empty_texels = true;
    });
    map.has_empty_texels = has_empty_texels;
    return map;
}

}  // namespace relief
