// Common includes and assertions for all tests.
#pragma once

#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "fixtures/paths.hpp"
#include "fixtures/process.hpp"
#include "fixtures/wait.hpp"
#include "relief/error.hpp"

/// Skips the test unless the data set has every path in the arguments, which are strings or one vector of strings.
#define SKIP_WITHOUT_DATA(...)                                                    \
    if (const auto missing_path = relief::test::find_missing_data({__VA_ARGS__})) \
    GTEST_SKIP() << "test data not found: " << *missing_path

namespace relief::test {

using testing::AllOf;
using testing::HasSubstr;

/// Returns the message of the Error that `function` throws. Fails the test if it does not throw.
template <typename Function>
std::string get_error_message(Function&& function) {
    try {
        function();
    } catch (const Error& error) {
        return error.what();
    }
    ADD_FAILURE() << "no Error was thrown";
    return {};
}

/// Expects exit status 1 and a single line on stderr that contains `file` and `message`.
void expect_error(const ProcessResult& result, const std::string& file, const std::string& message);

}  // namespace relief::test
