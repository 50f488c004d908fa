#pragma once

#include "relief/image.hpp"

namespace relief {

template <typename T>
Array2D<T> resize_array(const Array2D<T>& array, int width, int height, WrapModes wrap_modes) {
    return extract_channel<T>(resize_image(to_image(array), width, height, ColorSpace::linear, wrap_modes));
}

}  // namespace relief
