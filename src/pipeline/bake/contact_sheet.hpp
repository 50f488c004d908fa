#pragma once

#include "relief/material.hpp"

namespace relief {

/// A small grayscale rendering of `heights`, lit from the top left so that bumps and pits are distinguishable.
Image draw_thumbnail(const HeightMap& heights, float depth, WrapModes wrap_modes);

/// Tiles are ordered: failures, results with warnings, then the rest. Items beyond the maximum image size are omitted.
Image draw_contact_sheet(const std::vector<BatchItem>& items);

}  // namespace relief
