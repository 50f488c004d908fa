#include "vulkan/instance.hpp"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <mutex>
#include <utility>

#include "base/names.hpp"
#include "base/platform/platform.hpp"
#include "base/text.hpp"
#include "relief/error.hpp"
#include "vulkan/device.hpp"

namespace relief::gpu {
namespace {

constexpr const char* no_driver_message =
    "no Vulkan 1.3 driver was found: install the GPU vendor's driver, or Mesa (mesa-vulkan-drivers), which includes a "
    "software rasterizer";
constexpr const char* out_of_memory_hint = "close other programs, or reduce the image or texture size";

// Exceptions must not propagate through the validation layer's C frames, so messages are queued for check_result().
std::mutex validation_mutex;
std::string validation_messages;

VKAPI_ATTR VkBool32 VKAPI_CALL queue_validation_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                                        VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                                                        const VkDebugUtilsMessengerCallbackDataEXT* data,
                                                        void* /*user*/) {
    // Vulkan allows outputs that the next stage does not read, and user shaders have them.
    if (data->pMessageIdName != nullptr && std::string_view(data->pMessageIdName).ends_with("OutputNotConsumed"))
        return VK_FALSE;
    const std::scoped_lock lock(validation_mutex);
    if (validation_messages.size() < 4000) validation_messages += std::format("\n{}", data->pMessage);
    return VK_FALSE;
}

int get_device_type_rank(VkPhysicalDeviceType type) {
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return 4;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
        return 3;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return 1;
    default:
        return 2;
    }
}

/// The enumerator's name, or the numeric value for results that Relief's calls are not specified to return.
std::string format_result(VkResult result) {
#define RELIEF_RESULT_CASE(name) \
    case name:                   \
        return #name
    switch (result) {
        RELIEF_RESULT_CASE(VK_NOT_READY);
        RELIEF_RESULT_CASE(VK_TIMEOUT);
        RELIEF_RESULT_CASE(VK_ERROR_OUT_OF_HOST_MEMORY);
        RELIEF_RESULT_CASE(VK_ERROR_OUT_OF_DEVICE_MEMORY);
        RELIEF_RESULT_CASE(VK_ERROR_INITIALIZATION_FAILED);
        RELIEF_RESULT_CASE(VK_ERROR_DEVICE_LOST);
        RELIEF_RESULT_CASE(VK_ERROR_MEMORY_MAP_FAILED);
        RELIEF_RESULT_CASE(VK_ERROR_LAYER_NOT_PRESENT);
        RELIEF_RESULT_CASE(VK_ERROR_EXTENSION_NOT_PRESENT);
        RELIEF_RESULT_CASE(VK_ERROR_FEATURE_NOT_PRESENT);
        RELIEF_RESULT_CASE(VK_ERROR_INCOMPATIBLE_DRIVER);
        RELIEF_RESULT_CASE(VK_ERROR_TOO_MANY_OBJECTS);
        RELIEF_RESULT_CASE(VK_ERROR_FORMAT_NOT_SUPPORTED);
        RELIEF_RESULT_CASE(VK_ERROR_FRAGMENTED_POOL);
        RELIEF_RESULT_CASE(VK_ERROR_UNKNOWN);
        RELIEF_RESULT_CASE(VK_ERROR_OUT_OF_POOL_MEMORY);
        RELIEF_RESULT_CASE(VK_ERROR_FRAGMENTATION);
        RELIEF_RESULT_CASE(VK_ERROR_SURFACE_LOST_KHR);
        RELIEF_RESULT_CASE(VK_ERROR_NATIVE_WINDOW_IN_USE_KHR);
        RELIEF_RESULT_CASE(VK_ERROR_OUT_OF_DATE_KHR);
        RELIEF_RESULT_CASE(VK_ERROR_VALIDATION_FAILED_EXT);
        RELIEF_RESULT_CASE(VK_ERROR_INVALID_SHADER_NV);
    default:
        return std::format("VkResult {}", std::to_underlying(result));
    }
#undef RELIEF_RESULT_CASE
}

}  // namespace

void throw_out_of_gpu_memory(std::string_view reason) {
    throw Error(std::format("out of GPU memory: {}; {}", reason, out_of_memory_hint));
}

void check_result(VkResult result, std::string_view function_name, std::string_view object_description) {
    const std::string_view separator = object_description.empty() ? "" : " for ";
    if (result == VK_SUCCESS) {
        const std::scoped_lock lock(validation_mutex);
        if (validation_messages.empty()) return;
        throw Error(std::format("Vulkan validation failed at or before {}{}{}:{}", function_name, separator,
                                object_description, std::exchange(validation_messages, {})));
    }
    const std::string message =
        std::format("{} returned {}{}{}", function_name, format_result(result), separator, object_description);
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_MEMORY_MAP_FAILED:
        throw Error(std::format("out of memory: {}; {}", message, out_of_memory_hint));
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
        throw_out_of_gpu_memory(message);
    case VK_ERROR_DEVICE_LOST:
        throw Error(std::format("GPU device lost: {}; the driver reset the GPU, or a shader timed out", message));
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        throw Error(std::format("{} ({})", no_driver_message, message));
    case VK_ERROR_LAYER_NOT_PRESENT:
        throw Error(std::format("RELIEF_VALIDATE=1 requires the Vulkan validation layer (vulkan-validationlayers): {}",
                                message));
    default:
        throw Error(message);
    }
}

bool has_extension(std::span<const VkExtensionProperties> extensions, std::string_view name) {
    return std::ranges::any_of(extensions,
                               [&](const VkExtensionProperties& extension) { return extension.extensionName == name; });
}

Instance::Instance(const std::vector<std::string>& extensions) {
    const bool validate = get_environment_variable("RELIEF_VALIDATE") == "1";
    const auto available_extensions = enumerate<VkExtensionProperties>(vkEnumerateInstanceExtensionProperties, nullptr);
    has_debug_utils_ = validate || has_extension(available_extensions, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    std::vector<const char*> names(extensions.size());
    std::ranges::transform(extensions, names.begin(), &std::string::c_str);
    if (has_debug_utils_) names.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);

    // Without this extension and its flag, the loader hides non-conformant drivers such as MoltenVK.
    VkInstanceCreateFlags flags = 0;
    if (has_extension(available_extensions, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
        names.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
        flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    }
    if (validate) names.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);
    const VkValidationFeatureEnableEXT synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT validation_features{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                                      .enabledValidationFeatureCount = 1,
                                                      .pEnabledValidationFeatures = &synchronization};
    const char* layer = "VK_LAYER_KHRONOS_validation";
    const VkApplicationInfo application{
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "Relief", .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pNext = validate ? &validation_features : nullptr,
                                    .flags = flags,
                                    .pApplicationInfo = &application,
                                    .enabledLayerCount = validate ? 1U : 0U,
                                    .ppEnabledLayerNames = &layer,
                                    .enabledExtensionCount = static_cast<std::uint32_t>(names.size()),
                                    .ppEnabledExtensionNames = names.data()};
    check_result(vkCreateInstance(&info, nullptr, &instance_), "vkCreateInstance");
    if (!validate) return;

    const VkDebugUtilsMessengerCreateInfoEXT messenger_info{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = queue_validation_message};
    const auto create_messenger =
        load_debug_function<PFN_vkCreateDebugUtilsMessengerEXT>("vkCreateDebugUtilsMessengerEXT");
    check_result(create_messenger(instance_, &messenger_info, nullptr, &messenger_), "vkCreateDebugUtilsMessengerEXT");
}

Instance::~Instance() {
    if (messenger_ != nullptr) {
        load_debug_function<PFN_vkDestroyDebugUtilsMessengerEXT>("vkDestroyDebugUtilsMessengerEXT")(
            instance_, messenger_, nullptr);
    }
#ifndef __SANITIZE_ADDRESS__  // unloading the driver would stop the leak suppressions from matching it
    vkDestroyInstance(instance_, nullptr);
#endif
}

VkPhysicalDevice Instance::select_physical_device() const {
    const std::string requested_name = get_environment_variable("RELIEF_DEVICE");
    VkPhysicalDevice best_device = nullptr;
    int best_rank = 0;
    std::vector<std::string> names;
    for (VkPhysicalDevice device : enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance_)) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(device, &properties);
        if (properties.apiVersion < VK_API_VERSION_1_3) continue;
        names.emplace_back(properties.deviceName);
        if (!to_lower(names.back()).contains(to_lower(requested_name))) continue;
        if (get_device_type_rank(properties.deviceType) <= best_rank) continue;
        best_device = device;
        best_rank = get_device_type_rank(properties.deviceType);
    }
    if (names.empty()) throw Error(no_driver_message);
    if (best_device == nullptr)
        throw Error(
            std::format("RELIEF_DEVICE={} matches no device; available: {}", requested_name, join(names, "; ")));
    return best_device;
}

}  // namespace relief::gpu
