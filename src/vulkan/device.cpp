#include "vulkan/device.hpp"

#include <algorithm>
#include <mutex>
#include <ranges>
#include <span>
#include <unordered_set>

#include <vulkan/vulkan_core.h>
// vulkan_beta.h requires the types of vulkan_core.h.
#include <vulkan/vulkan_beta.h>

#include "base/cache.hpp"
#include "relief/error.hpp"
#include "vulkan/instance.hpp"

namespace relief::gpu {
namespace {

/// The optional features that built-in or user shaders can use, limited to those that `physical_device` supports.
VkPhysicalDeviceFeatures get_enabled_features(VkPhysicalDevice physical_device) {
    VkPhysicalDeviceFeatures supported;
    vkGetPhysicalDeviceFeatures(physical_device, &supported);
    return {.imageCubeArray = supported.imageCubeArray,
            .independentBlend = supported.independentBlend,
            .sampleRateShading = supported.sampleRateShading,
            .depthClamp = supported.depthClamp,
            .fillModeNonSolid = supported.fillModeNonSolid,
            .samplerAnisotropy = supported.samplerAnisotropy,
            .textureCompressionBC = supported.textureCompressionBC,
            .fragmentStoresAndAtomics = supported.fragmentStoresAndAtomics,
            .shaderImageGatherExtended = supported.shaderImageGatherExtended,
            .shaderStorageImageExtendedFormats = supported.shaderStorageImageExtendedFormats,
            .shaderClipDistance = supported.shaderClipDistance,
            .shaderFloat64 = supported.shaderFloat64,
            .shaderInt64 = supported.shaderInt64,
            .shaderInt16 = supported.shaderInt16};
}

std::uint32_t find_graphics_queue_family(VkPhysicalDevice physical_device) {
    const auto families = enumerate<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, physical_device);
    constexpr VkQueueFlags required_flags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    const auto found = std::ranges::find(families, required_flags,
                                         [](const auto& family) { return family.queueFlags & required_flags; });
    if (found == families.end())
        throw Error("the Vulkan device has no graphics and compute queue; select another with RELIEF_DEVICE");
    return found - families.begin();
}

DeviceInfo query_device_info(VkPhysicalDevice physical_device, std::span<const VkExtensionProperties> extensions) {
    VkPhysicalDevicePushDescriptorPropertiesKHR push_descriptors{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PUSH_DESCRIPTOR_PROPERTIES_KHR};
    VkPhysicalDeviceSubgroupSizeControlProperties size_control{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES,
        .pNext = has_extension(extensions, VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME) ? &push_descriptors : nullptr};
    VkPhysicalDeviceSubgroupProperties subgroup{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
                                                .pNext = &size_control};
    VkPhysicalDeviceProperties2 result{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &subgroup};
    vkGetPhysicalDeviceProperties2(physical_device, &result);
    return {.name = result.properties.deviceName,
            .is_software = result.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
            .subgroup_size = static_cast<int>(subgroup.subgroupSize),
            .min_subgroup_size = size_control.minSubgroupSize,
            .max_subgroup_size = size_control.maxSubgroupSize,
            .can_select_subgroup_size = (size_control.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0,
            .subgroup_operations = subgroup.supportedOperations,
            .limits = result.properties.limits,
            .features = get_enabled_features(physical_device),
            .max_push_descriptors = push_descriptors.maxPushDescriptors};
}

/// The optional features of a non-conformant implementation, such as texture swizzles and comparison samplers.
VkPhysicalDevicePortabilitySubsetFeaturesKHR query_portability_features(VkPhysicalDevice physical_device) {
    // vulkan_core.h declares this enumerator only with VK_ENABLE_BETA_EXTENSIONS, which changes other enums too.
    constexpr auto structure_type = static_cast<VkStructureType>(1000163000);
    VkPhysicalDevicePortabilitySubsetFeaturesKHR portability{.sType = structure_type};
    VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &portability};
    vkGetPhysicalDeviceFeatures2(physical_device, &features);
    return portability;
}

VkDevice create_device(const DeviceHandles& handles, const DeviceInfo& device_info, bool enable_swapchain,
                       bool is_portability_subset) {
    std::vector<const char*> extensions;
    if (enable_swapchain) extensions.push_back(VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    if (device_info.max_push_descriptors > 0) extensions.push_back(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
    VkPhysicalDevicePortabilitySubsetFeaturesKHR portability_features{};
    if (is_portability_subset) {
        extensions.push_back(VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME);
        portability_features = query_portability_features(handles.physical_device);
    }
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueFamilyIndex = handles.queue_family,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    // Vulkan 1.3 requires support for these features.
    VkPhysicalDeviceVulkan12Features vulkan12_features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                       .pNext = is_portability_subset ? &portability_features : nullptr,
                                                       .uniformBufferStandardLayout = VK_TRUE,
                                                       .hostQueryReset = VK_TRUE};
    const VkPhysicalDeviceVulkan13Features vulkan13_features{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .pNext = &vulkan12_features,
        .shaderDemoteToHelperInvocation = VK_TRUE,
        .shaderTerminateInvocation = VK_TRUE,
        .subgroupSizeControl = VK_TRUE,
        .computeFullSubgroups = VK_TRUE,
        .synchronization2 = VK_TRUE,
        .dynamicRendering = VK_TRUE,
        .maintenance4 = VK_TRUE};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &vulkan13_features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data(),
                                  .pEnabledFeatures = &device_info.features};
    VkDevice device = nullptr;
    check_result(vkCreateDevice(handles.physical_device, &info, nullptr, &device), "vkCreateDevice");
    return device;
}

}  // namespace

struct Device::State {
    explicit State(const DeviceOptions& options) : instance(options.instance_extensions) {}
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() {
        if (handles.device == nullptr) return;
        vkDestroyPipelineCache(handles.device, handles.pipeline_cache, nullptr);
        vkDestroyDevice(handles.device, nullptr);
    }

    Instance instance;
    DeviceHandles handles;
    DeviceInfo info;
    std::unique_ptr<MemoryAllocator> allocator;
    PFN_vkSetDebugUtilsObjectNameEXT set_name =
        instance.load_debug_function<PFN_vkSetDebugUtilsObjectNameEXT>("vkSetDebugUtilsObjectNameEXT");
    PFN_vkCmdBeginDebugUtilsLabelEXT begin_label =
        instance.load_debug_function<PFN_vkCmdBeginDebugUtilsLabelEXT>("vkCmdBeginDebugUtilsLabelEXT");
    PFN_vkCmdEndDebugUtilsLabelEXT end_label =
        instance.load_debug_function<PFN_vkCmdEndDebugUtilsLabelEXT>("vkCmdEndDebugUtilsLabelEXT");
    std::string cache_key;

    std::mutex mutex;  // guards the queue and the members below
    std::size_t saved_cache_bytes = 0;
    std::unordered_set<const LiveObject*> live_objects;
};

Device::Device(const DeviceOptions& options) : state_(std::make_shared<State>(options)) {
    DeviceHandles& handles = state_->handles;
    handles.instance = state_->instance.get_handle();
    handles.physical_device = state_->instance.select_physical_device();
    handles.queue_family = find_graphics_queue_family(handles.physical_device);

    const auto extensions =
        enumerate<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, handles.physical_device, nullptr);
    state_->info = query_device_info(handles.physical_device, extensions);
    handles.device = create_device(handles, state_->info, !options.instance_extensions.empty(),
                                   has_extension(extensions, VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME));
    vkGetDeviceQueue(handles.device, handles.queue_family, 0, &handles.queue);
    handles.push_descriptor_set = reinterpret_cast<PFN_vkCmdPushDescriptorSetKHR>(
        vkGetDeviceProcAddr(handles.device, "vkCmdPushDescriptorSetKHR"));
    state_->allocator = std::make_unique<MemoryAllocator>(handles.physical_device, handles.device);

    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(handles.physical_device, &properties);
    const std::string_view cache_uuid(reinterpret_cast<const char*>(properties.pipelineCacheUUID), VK_UUID_SIZE);
    state_->cache_key = "pipelines" + std::string(cache_uuid);
    std::string cached = read_cache_entry(state_->cache_key).value_or("");
    // Each shader edit grows the cache, and each launch reads all of it, so it is reset above a size limit.
    constexpr std::size_t max_cache_size = 32 << 20;
    if (cached.size() > max_cache_size) cached.clear();
    state_->saved_cache_bytes = cached.size();
    const VkPipelineCacheCreateInfo cache{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                          .initialDataSize = cached.size(),
                                          .pInitialData = cached.data()};
    check_result(vkCreatePipelineCache(handles.device, &cache, nullptr, &handles.pipeline_cache),
                 "vkCreatePipelineCache");
}

Device Device::get_shared() {
    // Never destroyed: the driver's static destructors may run before ours.
    static const auto* const device = new Device();
    return *device;
}

const DeviceInfo& Device::get_info() const {
    return state_->info;
}

const DeviceHandles& Device::get_handles() const {
    return state_->handles;
}

bool Device::supports_format(VkFormat format, VkFormatFeatureFlags features) const {
    VkFormatProperties properties;
    vkGetPhysicalDeviceFormatProperties(get_handles().physical_device, format, &properties);
    return (properties.optimalTilingFeatures & features) == features;
}

std::vector<LiveObject> Device::get_live_objects() const {
    const std::scoped_lock lock(state_->mutex);
    std::vector<LiveObject> objects;
    objects.reserve(state_->live_objects.size());
    for (const LiveObject* object : state_->live_objects) objects.push_back(*object);
    std::ranges::sort(objects, {}, [](const LiveObject& object) { return std::tie(object.kind, object.name); });
    return objects;
}

MemoryStatistics Device::get_memory_statistics() const {
    return state_->allocator->get_statistics();
}

VkResult Device::submit(const VkSubmitInfo& submit_info, VkFence fence) const {
    return with_queue([&](VkQueue queue) { return vkQueueSubmit(queue, 1, &submit_info, fence); });
}

VkResult Device::with_queue(const std::function<VkResult(VkQueue)>& operation) const {
    const std::scoped_lock lock(state_->mutex);
    return operation(get_handles().queue);
}

void Device::set_debug_label(VkCommandBuffer commands, const char* name) const {
    if (state_->begin_label == nullptr) return;
    const VkDebugUtilsLabelEXT label_info{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = name};
    name != nullptr ? state_->begin_label(commands, &label_info) : state_->end_label(commands);
}

void Device::save_pipeline_cache() const try {
    const std::scoped_lock lock(state_->mutex);
    std::size_t size = 0;
    vkGetPipelineCacheData(get_handles().device, get_handles().pipeline_cache, &size, nullptr);
    if (size == state_->saved_cache_bytes) return;
    std::string cache_data(size, '\0');
    if (vkGetPipelineCacheData(get_handles().device, get_handles().pipeline_cache, &size, cache_data.data()) !=
        VK_SUCCESS)
        return;
    state_->saved_cache_bytes = size;
    write_cache_entry(state_->cache_key, cache_data);
} catch (const std::bad_alloc&) {
    return;  // called from destructors, possibly while unwinding from an allocation failure
}

Object::Object(Device device, std::string kind, std::string name)
    : device_(std::move(device)), entry_{std::move(kind), std::move(name)} {
    const std::scoped_lock lock(device_.state_->mutex);
    device_.state_->live_objects.insert(&entry_);
}

Object::~Object() {
    for (const auto& cleanup : std::views::reverse(cleanups_)) cleanup(device_.get_handles().device);
    if (allocation_) device_.state_->allocator->free_memory(*allocation_);
    const std::scoped_lock lock(device_.state_->mutex);
    device_.state_->live_objects.erase(&entry_);
}

std::byte* Object::bind_memory(const MemoryRequest& request) {
    const std::string description = get_description();
    const MemoryAllocator::Allocation& allocation =
        allocation_.emplace(device_.state_->allocator->allocate_memory(request, description));
    VkDevice vk_device = device_.get_handles().device;
    if (request.image != nullptr) {
        check_result(vkBindImageMemory(vk_device, request.image, allocation.memory, allocation.offset),
                     "vkBindImageMemory", description);
    } else {
        check_result(vkBindBufferMemory(vk_device, request.buffer, allocation.memory, allocation.offset),
                     "vkBindBufferMemory", description);
    }
    const std::scoped_lock lock(device_.state_->mutex);
    entry_.byte_count = allocation.size;
    return allocation.mapped;
}

std::string_view Object::get_create_function_name(VkStructureType structure_type) {
    static constexpr std::pair<VkStructureType, std::string_view> function_names[] = {
        {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, "vkCreateBuffer"},
        {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, "vkCreateCommandPool"},
        {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, "vkCreateDescriptorPool"},
        {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, "vkCreateDescriptorSetLayout"},
        {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, "vkCreateFence"},
        {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, "vkCreateImage"},
        {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, "vkCreateImageView"},
        {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, "vkCreatePipelineLayout"},
        {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, "vkCreateQueryPool"},
        {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, "vkCreateSampler"},
        {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, "vkCreateSemaphore"},
        {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, "vkCreateShaderModule"},
        {VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR, "vkCreateSwapchainKHR"}};
    for (const auto& [type, function_name] : function_names) {
        if (type == structure_type) return function_name;
    }
    return "vkCreate*";
}

void Object::set_debug_name(VkObjectType type, const void* handle) const {
    if (device_.state_->set_name == nullptr) return;
    const VkDebugUtilsObjectNameInfoEXT info{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                             .objectType = type,
                                             .objectHandle = reinterpret_cast<std::uintptr_t>(handle),
                                             .pObjectName = entry_.name.c_str()};
    device_.state_->set_name(device_.get_handles().device, &info);
}

}  // namespace relief::gpu
