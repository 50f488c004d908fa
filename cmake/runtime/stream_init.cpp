// Since GCC 13, <iostream> only references this symbol and expects libstdc++.so to construct the standard streams.
// Older runtimes construct them when the first std::ios_base::Init is constructed; newer ones ignore that object.
#include <ios>

namespace {
[[gnu::init_priority(101)]] const std::ios_base::Init stream_initializer;
}  // namespace

void mark_streams_initialized() asm("_ZSt21ios_base_library_initv");
void mark_streams_initialized() {}
