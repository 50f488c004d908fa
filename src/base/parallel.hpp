// Thin wrapper for oneTBB, whose headers add seconds of compile time to each translation unit.
#pragma once

#include <functional>
#include <initializer_list>

namespace relief {

/// Calls `body(begin, end)` on subranges of [0, count) in parallel. May be nested. Rethrows the first exception.
void parallel_ranges(int count, const std::function<void(int begin, int end)>& body);

/// Calls `body(i)` for each i in [0, count), one task per index. Suited to few, large or unbalanced work items.
void parallel_each(int count, const std::function<void(int index)>& body);

void parallel_invoke(std::initializer_list<std::function<void()>> jobs);

/// Runs `job` with the functions above limited to `max_threads` threads; 0 uses all cores.
void run_with_thread_limit(int max_threads, const std::function<void()>& job);

int get_thread_count();

}  // namespace relief
