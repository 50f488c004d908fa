#include "relief/error.hpp"

#include <type_traits>

#include "support/testing.hpp"

namespace relief::test {
namespace {

static_assert(std::is_nothrow_copy_constructible_v<Error>);

TEST(Error, StoresSourceLocationSeparatelyFromMessage) {
    const Error at_line("a:1: b.toml", 7, "expected 2: got 3");
    EXPECT_STREQ(at_line.what(), "a:1: b.toml:7: expected 2: got 3");
    EXPECT_EQ(at_line.get_file(), "a:1: b.toml");
    EXPECT_EQ(at_line.get_line(), 7);
    EXPECT_EQ(at_line.get_message(), "expected 2: got 3");

    const Error in_file("b.png", "truncated");
    EXPECT_STREQ(in_file.what(), "b.png: truncated");
    EXPECT_EQ(in_file.get_file(), "b.png");
    EXPECT_EQ(in_file.get_line(), 0);
    EXPECT_EQ(in_file.get_message(), "truncated");

    const Error without_location("c.toml:3: text");
    EXPECT_EQ(without_location.get_file(), "");
    EXPECT_EQ(without_location.get_line(), 0);
    EXPECT_EQ(without_location.get_message(), "c.toml:3: text");
}

}  // namespace
}  // namespace relief::test
