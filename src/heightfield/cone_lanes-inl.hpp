// 16 logical lanes on any SIMD width, as one or more vectors. Highway includes this file once per target.
#if defined(RELIEF_CONE_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELIEF_CONE_LANES_INL
#undef RELIEF_CONE_LANES_INL
#else
#define RELIEF_CONE_LANES_INL
#endif

#include <cstdint>

#include <hwy/highway.h>

#include "heightfield/cone_pyramid.hpp"

HWY_BEFORE_NAMESPACE();
namespace relief::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<float, cone_lanes> float_tag;
inline constexpr hn::RebindToSigned<decltype(float_tag)> int_tag;
inline constexpr int vector_lanes = hn::MaxLanes(float_tag);
using Floats = hn::Vec<decltype(float_tag)>;
using Ints = hn::Vec<decltype(int_tag)>;

template <typename T>
using Lanes = std::array<T, cone_lanes>;

inline constexpr Lanes<float> lane_x{0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3};
inline constexpr Lanes<float> lane_y{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};

/// Bounds the relative error of ApproximateReciprocalSqrt, and of the float arithmetic around it.
inline constexpr float max_relative_error = HWY_TARGET <= HWY_AVX3 ? 8e-5F : HWY_TARGET <= HWY_SSSE3 ? 4e-4F : 1e-2F;

HWY_INLINE Floats splat(float value) {
    return Set(float_tag, value);
}

/// Loads one vector starting at `first_lane`, promoted to 32 bits.
template <typename T>
HWY_INLINE auto load(const Lanes<T>& lanes, int first_lane) {
    const hn::Rebind<T, decltype(float_tag)> source_tag;
    if constexpr (sizeof(T) == 4) {
        return LoadU(source_tag, &lanes[first_lane]);
    } else {
        return PromoteTo(int_tag, LoadU(source_tag, &lanes[first_lane]));
    }
}

HWY_INLINE auto to_bytes(Floats codes) {
    return DemoteTo(hn::Rebind<std::uint8_t, decltype(int_tag)>(), ConvertTo(int_tag, codes));
}

template <typename Vector, typename T, std::size_t Size>
HWY_INLINE void store(Vector values, std::array<T, Size>& lanes, int first_lane) {
    StoreU(values, hn::DFromV<Vector>(), &lanes[first_lane]);
}

/// Calls `body(first_lane)` for each vector of the 16 lanes.
template <typename Body>
HWY_INLINE void for_each_vector(const Body& body) {
    for (int first_lane = 0; first_lane < cone_lanes; first_lane += vector_lanes) body(first_lane);
}

template <typename Values>
HWY_INLINE float reduce_max(const Values& values) {
    Floats maximum = values(0);
    for (int first_lane = vector_lanes; first_lane < cone_lanes; first_lane += vector_lanes)
        maximum = Max(maximum, values(first_lane));
    return GetLane(MaxOfLanes(float_tag, maximum));
}

template <typename Values>
HWY_INLINE float reduce_min(const Values& values) {
    return -reduce_max([&](int first_lane) HWY_ATTR { return Neg(values(first_lane)); });
}

template <typename Values>
HWY_INLINE float reduce_sum(const Values& values) {
    Floats sum = values(0);
    for (int first_lane = vector_lanes; first_lane < cone_lanes; first_lane += vector_lanes) sum += values(first_lane);
    return GetLane(SumOfLanes(float_tag, sum));
}

template <typename Test>
HWY_INLINE bool any_lane(const Test& predicate) {
    auto found = predicate(0);
    for (int first_lane = vector_lanes; first_lane < cone_lanes; first_lane += vector_lanes)
        found = Or(found, predicate(first_lane));
    return !AllFalse(float_tag, found);
}

}  // namespace relief::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
