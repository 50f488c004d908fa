// Loads resources from a city file, either synchronously on all cores or on a background thread.
#pragma once

#include <condition_variable>
#include <deque>
#include <thread>
#include <variant>

#include "city/runtime/lod_selection.hpp"

namespace relief::city {

struct LoadedResource {
    Resource resource;
    std::variant<NodeData, TextureSet> data;
};

std::vector<LoadedResource> load_resources(const CityFile& city, std::span<const Resource> resources);

class AsyncLoader {
public:
    explicit AsyncLoader(const CityFile& city) : city_(city) {}

    /// Returns the resources loaded since the last call, and replaces the queue with the rest of `requested`, in order.
    /// The thread reads ahead by at most one frame's upload budget. Rethrows any exception from the thread.
    std::vector<LoadedResource> update_requests(std::span<const Resource> requested);

private:
    void run_worker(const std::stop_token& stop);

    const CityFile& city_;
    std::mutex mutex_;
    std::condition_variable_any condition_;
    std::deque<Resource> queue_;
    std::optional<Resource> in_flight_;
    std::vector<LoadedResource> completed_;
    std::size_t completed_bytes_ = 0;
    std::exception_ptr exception_;
    std::jthread thread_{[this](const std::stop_token& stop) { run_worker(stop); }};
};

}  // namespace relief::city
