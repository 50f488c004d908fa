// The Vulkan device, and RAII ownership of device objects.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <vulkan/vulkan_core.h>

#include "vulkan/memory_allocator.hpp"

namespace relief::gpu {

/// Throws an Error that names the Vulkan function and `result`, unless `result` is VK_SUCCESS and no validation message
/// is pending. `object_description` identifies the object that the call creates, if any.
void check_result(VkResult result, std::string_view function_name, std::string_view object_description = {});

/// For allocations that exceed a device limit. `reason` names the resource and the limit.
[[noreturn]] void throw_out_of_gpu_memory(std::string_view reason);

struct DeviceOptions {
    /// The extensions that the window system requires. If there are any, VK_KHR_swapchain is enabled too.
    std::vector<std::string> instance_extensions;
};

struct DeviceInfo {
    std::string name;
    bool is_software = false;
    int subgroup_size = 0;
    std::uint32_t min_subgroup_size = 0;
    std::uint32_t max_subgroup_size = 0;
    bool can_select_subgroup_size = false;  ///< in compute shaders
    VkSubgroupFeatureFlags subgroup_operations = 0;
    VkPhysicalDeviceLimits limits{};
    VkPhysicalDeviceFeatures features{};     ///< the enabled features
    std::uint32_t max_push_descriptors = 0;  ///< 0 without VK_KHR_push_descriptor
};

struct DeviceHandles {
    VkInstance instance = nullptr;
    VkPhysicalDevice physical_device = nullptr;
    VkDevice device = nullptr;
    VkQueue queue = nullptr;
    std::uint32_t queue_family = 0;
    VkPipelineCache pipeline_cache = nullptr;
    PFN_vkCmdPushDescriptorSetKHR push_descriptor_set = nullptr;
};

struct LiveObject {
    std::string kind;  ///< "buffer", "texture", "sampler", "pipeline" or "commands"
    std::string name;
    std::size_t byte_count = 0;
};

/// A reference-counted handle: the VkDevice lives until the last copy and the last Object are destroyed. Thread safe.
class Device {
public:
    /// Selects a Vulkan 1.3 device, preferring a GPU to a software driver. $RELIEF_DEVICE filters by a substring of the
    /// device name. RELIEF_VALIDATE=1 enables the validation layer, including synchronization validation, and each
    /// of its messages becomes an Error.
    explicit Device(const DeviceOptions& options = {});

    /// The process-wide device, created on the first call.
    static Device get_shared();

    [[nodiscard]] const DeviceInfo& get_info() const;
    [[nodiscard]] const DeviceHandles& get_handles() const;
    [[nodiscard]] bool supports_format(VkFormat format, VkFormatFeatureFlags features) const;
    [[nodiscard]] std::vector<LiveObject> get_live_objects() const;
    [[nodiscard]] MemoryStatistics get_memory_statistics() const;

    VkResult submit(const VkSubmitInfo& submit_info, VkFence fence) const;
    /// Calls `operation` with the queue locked, for example to present.
    VkResult with_queue(const std::function<VkResult(VkQueue)>& operation) const;

    /// Begins a debug label region for tools such as RenderDoc, or ends the current one if `name` is null.
    void set_debug_label(VkCommandBuffer commands, const char* name) const;

    /// Writes the VkPipelineCache to the disk cache. Write errors are ignored.
    void save_pipeline_cache() const;

private:
    friend class Object;
    struct State;
    std::shared_ptr<State> state_;
};

/// Owns the Vulkan handles of one resource, and registers it in Device::get_live_objects().
class Object {
public:
    Object(Device device, std::string kind, std::string name);
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    ~Object();

    [[nodiscard]] const Device& get_device() const { return device_; }
    [[nodiscard]] const std::string& get_name() const { return entry_.name; }

    template <typename Handle>
    using DestroyFunction = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

    template <typename Info, typename Handle>
    Handle create(VkResult (*create_function)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                  DestroyFunction<Handle> destroy, const Info& info) {
        Handle handle = nullptr;
        const VkResult result = create_function(device_.get_handles().device, &info, nullptr, &handle);
        return adopt(result, get_create_function_name(info.sType), handle, destroy);
    }

    /// Takes ownership of `handle`, which `function_name` created. Throws if `result` is not VK_SUCCESS.
    template <typename Handle>
    Handle adopt(VkResult result, std::string_view function_name, Handle handle, DestroyFunction<Handle> destroy) {
        if (result == VK_SUCCESS)
            cleanups_.emplace_back([=](VkDevice vk_device) { destroy(vk_device, handle, nullptr); });
        check_result(result, function_name, get_description());
        return handle;
    }

    /// Allocates and binds the memory of this object's only buffer or image. Returns its address if it is mapped.
    std::byte* bind_memory(const MemoryRequest& request);

    /// Sets the debug name of `handle` to this object's name, for debuggers and validation messages.
    void set_debug_name(VkObjectType type, const void* handle) const;

private:
    /// The Vulkan function that takes a create-info structure of this type, for error messages.
    static std::string_view get_create_function_name(VkStructureType structure_type);
    [[nodiscard]] std::string get_description() const { return entry_.kind + " \"" + entry_.name + '"'; }

    Device device_;
    LiveObject entry_;
    std::optional<MemoryAllocator::Allocation> allocation_;
    std::vector<std::function<void(VkDevice)>> cleanups_;
};

}  // namespace relief::gpu
