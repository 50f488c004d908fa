#include "base/parallel.hpp"

#include <algorithm>
#include <utility>

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace relief {
namespace {

/// Marks the current thread as executing a parallel loop body.
struct LoopBodyScope {
    // The initial value must be nonzero: a program whose thread-local data is all zeros can fail to load when linked
    // with mold 1.10.
    static inline thread_local bool is_top_level = true;
    const bool was_top_level = std::exchange(is_top_level, false);

    LoopBodyScope() = default;
    LoopBodyScope(const LoopBodyScope&) = delete;
    LoopBodyScope& operator=(const LoopBodyScope&) = delete;
    ~LoopBodyScope() { is_top_level = was_top_level; }
};

template <typename Partitioner>
void run_parallel_for(int count, const std::function<void(int, int)>& body) {
    // With a bound context, an exception in a sibling of the parent task would cancel this loop without an error.
    tbb::task_group_context context(tbb::task_group_context::isolated);
    const auto run_range = [&](const tbb::blocked_range<int>& range) {
        const LoopBodyScope scope;
        body(range.begin(), range.end());
    };
    const auto run_loop = [&] {
        tbb::parallel_for(tbb::blocked_range<int>(0, count), run_range, Partitioner(), context);
    };
    // Isolation prevents a waiting thread from stealing another outer iteration, with its memory and locks. The
    // outermost loop is not isolated, so that its thread can steal work from nested loops.
    if (LoopBodyScope::is_top_level) return run_loop();
    tbb::this_task_arena::isolate(run_loop);
}

}  // namespace

void parallel_ranges(int count, const std::function<void(int, int)>& body) {
    run_parallel_for<tbb::auto_partitioner>(count, body);
}

void parallel_each(int count, const std::function<void(int)>& body) {
    run_parallel_for<tbb::simple_partitioner>(count, [&](int begin, int /*end*/) { body(begin); });
}

void parallel_invoke(std::initializer_list<std::function<void()>> jobs) {
    parallel_each(static_cast<int>(jobs.size()), [&](int index) { jobs.begin()[index](); });
}

void run_with_thread_limit(int max_threads, const std::function<void()>& job) {
    const int core_count = tbb::info::default_concurrency();
    tbb::task_arena(max_threads > 0 ? std::min(max_threads, core_count) : core_count).execute(job);
}

int get_thread_count() {
    return tbb::this_task_arena::max_concurrency();
}

}  // namespace relief
