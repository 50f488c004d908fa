#include "support/testing.hpp"

#include <algorithm>

namespace relief::test {

void expect_error(const ProcessResult& result, const std::string& file, const std::string& message) {
    EXPECT_EQ(result.exit_code, 1) << result.err;
    EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result.err;
    EXPECT_THAT(result.err, AllOf(HasSubstr(file), HasSubstr(message)));
}

}  // namespace relief::test
