// Since GCC 14, an exception that leaves a noexcept function calls this. The definition in libstdc++.a depends on
// internal symbols that libstdc++.so does not export.
#include <exception>

#include <cxxabi.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" void __cxa_call_terminate(void* exception) noexcept {
    // This makes the exception current, so that the terminate handler can print it.
    if (exception != nullptr) abi::__cxa_begin_catch(exception);
    std::terminate();
}
