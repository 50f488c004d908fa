// Replaces core/parallel.cpp, because ThreadSanitizer cannot observe synchronization inside a prebuilt oneTBB.
#include <algorithm>
#include <future>
#include <vector>

#include "base/parallel.hpp"

namespace relief {

int get_thread_count() {
    return 3;
}

/// Adjacent indices run on different threads, so that overlapping accesses are detected.
void parallel_each(int count, const std::function<void(int)>& body) {
    std::vector<std::future<void>> threads(std::min(count, get_thread_count()));
    for (int first = 0; first < std::ssize(threads); ++first) {
        threads[first] = std::async(std::launch::async, [&, first] {
            for (int index = first; index < count; index += get_thread_count()) body(index);
        });
    }
    for (std::future<void>& thread : threads) thread.get();
}

void parallel_ranges(int count, const std::function<void(int, int)>& body) {
    const int range_count = std::min(count, 7);
    const auto get_range_begin = [&](long range_index) { return static_cast<int>(range_index * count / range_count); };
    parallel_each(range_count,
                  [&](int range_index) { body(get_range_begin(range_index), get_range_begin(range_index + 1)); });
}

void parallel_invoke(std::initializer_list<std::function<void()>> jobs) {
    parallel_each(static_cast<int>(jobs.size()), [&](int index) { jobs.begin()[index](); });
}

}  // namespace relief
