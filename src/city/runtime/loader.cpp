#include "city/runtime/loader.hpp"

#include <algorithm>
#include <utility>

#include "base/parallel.hpp"

namespace relief::city {
namespace {

constexpr std::size_t max_upload_bytes_per_frame = 4 << 20;

LoadedResource load_resource(const CityFile& city, Resource resource) {
    if (resource.representation) return {resource, city.read_node(resource.index, *resource.representation)};
    return {resource, city.read_texture_set(resource.index)};
}

}  // namespace

std::vector<LoadedResource> load_resources(const CityFile& city, std::span<const Resource> resources) {
    std::vector<LoadedResource> loaded(resources.size());
    parallel_each(static_cast<int>(resources.size()), [&](int i) { loaded[i] = load_resource(city, resources[i]); });
    return loaded;
}

std::vector<LoadedResource> AsyncLoader::update_requests(std::span<const Resource> requested) {
    const std::scoped_lock lock(mutex_);
    if (exception_) std::rethrow_exception(std::exchange(exception_, nullptr));
    queue_.clear();
    std::ranges::copy_if(requested, std::back_inserter(queue_), [&](Resource resource) {
        return resource != in_flight_ &&
               std::ranges::find(completed_, resource, &LoadedResource::resource) == completed_.end();
    });
    completed_bytes_ = 0;
    condition_.notify_one();
    return std::exchange(completed_, {});
}

void AsyncLoader::run_worker(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (
        condition_.wait(lock, stop, [&] { return !queue_.empty() && completed_bytes_ < max_upload_bytes_per_frame; })) {
        const Resource resource = in_flight_.emplace(queue_.front());
        queue_.pop_front();
        lock.unlock();
        try {
            LoadedResource loaded = load_resource(city_, resource);
            lock.lock();
            completed_.push_back(std::move(loaded));
            completed_bytes_ += resource.get_gpu_bytes(city_);
        } catch (const std::exception&) {
            if (!lock) lock.lock();
            exception_ = std::current_exception();
            queue_.clear();
        }
        in_flight_.reset();
    }
}

}  // namespace relief::city
