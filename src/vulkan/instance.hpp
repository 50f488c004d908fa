// The Vulkan instance, the validation layer and physical device selection.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <vulkan/vulkan_core.h>

namespace relief::gpu {

class Instance {
public:
    explicit Instance(const std::vector<std::string>& extensions);
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;
    ~Instance();

    [[nodiscard]] VkInstance get_handle() const { return instance_; }
    [[nodiscard]] VkPhysicalDevice select_physical_device() const;

    /// Returns null if VK_EXT_debug_utils is not enabled.
    template <typename Function>
    Function load_debug_function(const char* name) const {
        return has_debug_utils_ ? reinterpret_cast<Function>(vkGetInstanceProcAddr(instance_, name)) : nullptr;
    }

private:
    VkInstance instance_ = nullptr;
    VkDebugUtilsMessengerEXT messenger_ = nullptr;
    bool has_debug_utils_ = false;
};

bool has_extension(std::span<const VkExtensionProperties> extensions, std::string_view name);

/// Vulkan's two-call idiom: calls `enumerate_function(arguments..., &count, items)` for the count, then for the items.
template <typename Item, typename EnumerateFunction, typename... Arguments>
std::vector<Item> enumerate(EnumerateFunction enumerate_function, Arguments... arguments) {
    std::uint32_t count = 0;
    enumerate_function(arguments..., &count, nullptr);
    std::vector<Item> items(count);
    enumerate_function(arguments..., &count, items.data());
    items.resize(count);
    return items;
}

}  // namespace relief::gpu
