#include "base/names.hpp"

#include "support/testing.hpp"

namespace relief::test {
namespace {

TEST(Names, RoundTripsWrapModes) {
    for (const char* name : {"wrap", "clamp", "wrap,clamp", "clamp,wrap"}) {
        EXPECT_EQ(to_string(parse_wrap_modes(name).value()), name);
    }
    EXPECT_EQ(parse_wrap_modes("wrap,clamp"), WrapModes(WrapMode::wrap, WrapMode::clamp));
    EXPECT_FALSE(parse_wrap_modes("wrap,"));
    for (const char* name : {"clip", "mirror", "wrap,border"}) EXPECT_FALSE(parse_wrap_modes(name)) << name;
}

TEST(Names, FindsClosestNameForTypo) {
    EXPECT_EQ(find_closest_name("Colour", {"depth", "color", "cone"}), "color");
    EXPECT_EQ(find_closest_name("postion", {"rotation", "position"}), "position");
    EXPECT_EQ(find_closest_name("x", {}), "");
}

}  // namespace
}  // namespace relief::test
