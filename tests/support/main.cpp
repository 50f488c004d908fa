// The entry point of every test program. Child processes inherit its environment.
#include <cstdlib>
#include <string>

#include <gmock/gmock.h>

#include "fixtures/paths.hpp"

// LeakSanitizer calls this before main().
extern "C" const char* __lsan_default_options() {  // NOLINT(bugprone-reserved-identifier)
    return "print_suppressions=0:suppressions=\"" RELIEF_LEAK_SUPPRESSIONS "\"";
}

int main(int argc, char** argv) {
    const relief::test::TempDirectory cache;
    setenv("RELIEF_CACHE", cache.path().c_str(), 1);
    setenv("RELIEF_VALIDATE", "1", 0);
    setenv("RC_PARAMS", "seed=1", 0);
    std::string leak_options = __lsan_default_options();
    if (const char* user_options = std::getenv("LSAN_OPTIONS")) leak_options.append(":").append(user_options);
    setenv("LSAN_OPTIONS", leak_options.c_str(), 1);
    testing::InitGoogleMock(&argc, argv);
    return RUN_ALL_TESTS();
}
