// A Vulkan layer that injects out-of-memory and device-lost errors.
//
// $FAULT is "memory N" or "lost N". With `memory`, the Nth hooked call returns VK_ERROR_OUT_OF_DEVICE_MEMORY, and if
// that call is vkAllocateMemory, so do all later allocations. With `lost`, the Nth and all later submits and waits
// return VK_ERROR_DEVICE_LOST. The count resets when $FAULT changes. The name of the first failing call is written to
// the file $FAULT_LOG.
//
// With $FAULT_MAX_ALLOCATION, allocations of more bytes fail. With $FAULT_PORTABILITY_SUBSET, the device reports
// VK_KHR_portability_subset, and cannot be created without that extension and its features.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <vulkan/vk_layer.h>

namespace {

/// Determines which errors a call can return.
enum class Kind { allocate, create, submit, wait };

VkResult get_injected_result(std::string_view call, Kind kind) {
    static std::mutex mutex;
    static std::string fault;
    static long remaining_calls = 0;
    static bool is_heap_exhausted = false;
    const std::scoped_lock lock(mutex);
    const char* const requested_fault = std::getenv("FAULT");
    if (requested_fault == nullptr || fault != requested_fault) {
        fault = requested_fault != nullptr ? requested_fault : "";
        remaining_calls = fault.empty() ? 0 : std::stol(fault.substr(fault.find(' ')));
        is_heap_exhausted = false;
    }
    const bool is_device_loss = fault.starts_with("lost");
    if (fault.empty() || (is_device_loss && (kind == Kind::allocate || kind == Kind::create))) return VK_SUCCESS;
    if (--remaining_calls == 0) std::ofstream(std::getenv("FAULT_LOG")) << call;
    if (is_device_loss) return remaining_calls <= 0 ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
    if (kind == Kind::allocate) is_heap_exhausted |= remaining_calls == 0;
    const bool fails = remaining_calls == 0 || (kind == Kind::allocate && is_heap_exhausted);
    return fails ? VK_ERROR_OUT_OF_DEVICE_MEMORY : VK_SUCCESS;
}

bool exceeds_max_allocation(const auto& /*argument*/) {
    return false;
}

bool exceeds_max_allocation(const VkMemoryAllocateInfo* info) {
    const char* const max_size = std::getenv("FAULT_MAX_ALLOCATION");
    return max_size != nullptr && info->allocationSize > std::stoull(max_size);
}

struct Hook {
    PFN_vkVoidFunction interceptor = nullptr;
    PFN_vkVoidFunction* next = nullptr;
};

/// The hooked functions all have distinct types, so the type identifies the function.
template <typename Function>
struct HookedFunction;

template <typename... Arguments>
struct HookedFunction<VkResult(Arguments...)> {
    static inline std::string_view name;
    static inline Kind kind = Kind::create;
    static inline PFN_vkVoidFunction next = nullptr;

    static VkResult call(Arguments... arguments) {
        const auto call_next = [&] { return reinterpret_cast<VkResult (*)(Arguments...)>(next)(arguments...); };
        if ((exceeds_max_allocation(arguments) || ...)) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
        const VkResult fault = get_injected_result(name, kind);
        if (fault == VK_SUCCESS) return call_next();
        // After a device loss the caller may free resources, so the real device must finish its work first.
        if (fault == VK_ERROR_DEVICE_LOST && kind == Kind::wait) call_next();
        return fault;
    }
};

template <typename Function>
std::pair<const std::string_view, Hook> make_hook(std::string_view name, Kind kind) {
    HookedFunction<Function>::name = name;
    HookedFunction<Function>::kind = kind;
    return {name,
            {reinterpret_cast<PFN_vkVoidFunction>(HookedFunction<Function>::call), &HookedFunction<Function>::next}};
}

#define HOOK(call, kind) make_hook<decltype(call)>(#call, Kind::kind)

PFN_vkGetInstanceProcAddr next_get_instance_proc_addr = nullptr;
PFN_vkGetDeviceProcAddr next_get_device_proc_addr = nullptr;
PFN_vkEnumerateDeviceExtensionProperties next_enumerate_device_extensions = nullptr;
VkInstance last_instance = nullptr;

/// Pops the loader's link to the next layer from the create-info chain.
template <typename Info>
auto pop_layer_link(const void* chain, VkStructureType type) {
    const auto* info = static_cast<const Info*>(chain);
    while (info->sType != type || info->function != VK_LAYER_LINK_INFO) info = static_cast<const Info*>(info->pNext);
    return std::exchange(const_cast<Info*>(info)->u.pLayerInfo, info->u.pLayerInfo->pNext);
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* instance) {
    next_get_instance_proc_addr =
        pop_layer_link<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
            ->pfnNextGetInstanceProcAddr;
    const auto next = reinterpret_cast<PFN_vkCreateInstance>(next_get_instance_proc_addr(nullptr, "vkCreateInstance"));
    const VkResult result = next(info, allocator, instance);
    if (result != VK_SUCCESS) return result;
    last_instance = *instance;
    next_enumerate_device_extensions = reinterpret_cast<PFN_vkEnumerateDeviceExtensionProperties>(
        next_get_instance_proc_addr(last_instance, "vkEnumerateDeviceExtensionProperties"));
    return result;
}

constexpr VkExtensionProperties portability_subset{"VK_KHR_portability_subset", 1};

bool emulates_portability_subset() {
    return std::getenv("FAULT_PORTABILITY_SUBSET") != nullptr;
}

VkResult enumerate_device_extensions(VkPhysicalDevice physical_device, const char* layer_name, std::uint32_t* count,
                                     VkExtensionProperties* extensions) {
    const std::uint32_t capacity = *count;
    const VkResult result = next_enumerate_device_extensions(physical_device, layer_name, count, extensions);
    if (!emulates_portability_subset() || layer_name != nullptr) return result;
    if (extensions != nullptr && *count == capacity) return VK_INCOMPLETE;
    if (extensions != nullptr) extensions[*count] = portability_subset;
    ++*count;
    return result;
}

bool enables_portability_subset(const VkDeviceCreateInfo& info) {
    constexpr int features_structure_type = 1000163000;
    const auto* structure = static_cast<const VkBaseInStructure*>(info.pNext);
    while (structure != nullptr && structure->sType != features_structure_type) structure = structure->pNext;
    return structure != nullptr &&
           std::ranges::contains(std::span(info.ppEnabledExtensionNames, info.enabledExtensionCount),
                                 std::string_view(portability_subset.extensionName));
}

VkResult create_device(VkPhysicalDevice physical_device, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* device) {
    next_get_device_proc_addr =
        pop_layer_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
            ->pfnNextGetDeviceProcAddr;
    if (const VkResult fault = get_injected_result("vkCreateDevice", Kind::submit); fault != VK_SUCCESS) return fault;
    if (emulates_portability_subset() && !enables_portability_subset(*info)) return VK_ERROR_INITIALIZATION_FAILED;
    const auto next =
        reinterpret_cast<PFN_vkCreateDevice>(next_get_instance_proc_addr(last_instance, "vkCreateDevice"));
    return next(physical_device, info, allocator, device);
}

PFN_vkVoidFunction get_device_proc_addr(VkDevice device, const char* name) {
    static const std::map<std::string_view, Hook> hooks{HOOK(vkAllocateMemory, allocate),
                                                        HOOK(vkMapMemory, create),
                                                        HOOK(vkCreateDescriptorPool, create),
                                                        HOOK(vkCreateGraphicsPipelines, create),
                                                        HOOK(vkCreateComputePipelines, create),
                                                        HOOK(vkCreateSwapchainKHR, create),
                                                        HOOK(vkEndCommandBuffer, create),
                                                        HOOK(vkQueueSubmit, submit),
                                                        HOOK(vkAcquireNextImageKHR, submit),
                                                        HOOK(vkQueuePresentKHR, wait),
                                                        HOOK(vkQueueWaitIdle, wait),
                                                        HOOK(vkWaitForFences, wait),
                                                        HOOK(vkGetQueryPoolResults, wait)};
    if (name == std::string_view("vkGetDeviceProcAddr"))
        return reinterpret_cast<PFN_vkVoidFunction>(get_device_proc_addr);
    const PFN_vkVoidFunction next = next_get_device_proc_addr(device, name);
    const auto found = hooks.find(name);
    if (next == nullptr || found == hooks.end()) return next;
    *found->second.next = next;
    return found->second.interceptor;
}

PFN_vkVoidFunction get_instance_proc_addr(VkInstance instance, const char* name) {
    const std::string_view function_name = name;
    if (function_name == "vkGetInstanceProcAddr") return reinterpret_cast<PFN_vkVoidFunction>(get_instance_proc_addr);
    if (function_name == "vkCreateInstance") return reinterpret_cast<PFN_vkVoidFunction>(create_instance);
    if (function_name == "vkCreateDevice") return reinterpret_cast<PFN_vkVoidFunction>(create_device);
    if (function_name == "vkEnumerateDeviceExtensionProperties")
        return reinterpret_cast<PFN_vkVoidFunction>(enumerate_device_extensions);
    return next_get_instance_proc_addr(instance, name);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name): the loader's names
VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* layer) {
    layer->loaderLayerInterfaceVersion = 2;
    layer->pfnGetInstanceProcAddr = get_instance_proc_addr;
    layer->pfnGetDeviceProcAddr = get_device_proc_addr;
    return VK_SUCCESS;
}
