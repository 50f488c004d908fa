#include "apps/viewer/swapchain.hpp"

#include <algorithm>

#include <GLFW/glfw3.h>

#include "apps/viewer/viewer.hpp"
#include "vulkan/instance.hpp"

namespace relief::viewer {
namespace {

void transition_layout(VkCommandBuffer commands, VkImage image, VkImageLayout old_layout, VkImageLayout new_layout) {
    const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                       .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                       .oldLayout = old_layout,
                                       .newLayout = new_layout,
                                       .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .image = image,
                                       .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    constexpr VkPipelineStageFlags all_stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    vkCmdPipelineBarrier(commands, all_stages, all_stages, 0, 0, nullptr, 0, nullptr, 1, &barrier);
}

}  // namespace

Swapchain::Swapchain(const gpu::Device& device, GLFWwindow* window) : device_(device) {
    const gpu::DeviceHandles& handles = device.get_handles();
    VkSurfaceKHR surface = nullptr;
    gpu::check_result(glfwCreateWindowSurface(handles.instance, window, nullptr, &surface), "glfwCreateWindowSurface");
    surface_ = {surface,
                [instance = handles.instance](VkSurfaceKHR old) { vkDestroySurfaceKHR(instance, old, nullptr); }};

    VkBool32 can_present = VK_FALSE;
    vkGetPhysicalDeviceSurfaceSupportKHR(handles.physical_device, handles.queue_family, surface, &can_present);
    if (can_present == VK_TRUE) {
        for (const VkSurfaceFormatKHR& available : gpu::enumerate<VkSurfaceFormatKHR>(
                 vkGetPhysicalDeviceSurfaceFormatsKHR, handles.physical_device, surface)) {
            if (available.colorSpace != VK_COLOR_SPACE_SRGB_NONLINEAR_KHR) continue;
            if (available.format == VK_FORMAT_B8G8R8A8_UNORM || available.format == VK_FORMAT_R8G8B8A8_UNORM)
                format_ = available;
        }
    }
    if (format_.format == VK_FORMAT_UNDEFINED) {
        throw WindowError(device.get_info().name +
                          " cannot present to this display (RELIEF_DEVICE selects another device)");
    }
}

Swapchain::~Swapchain() {
    device_.with_queue(vkQueueWaitIdle);
}

void Swapchain::recreate(glm::ivec2 size) {
    const gpu::DeviceHandles& handles = device_.get_handles();
    gpu::check_result(device_.with_queue(vkQueueWaitIdle), "vkQueueWaitIdle");
    VkSurfaceCapabilitiesKHR capabilities{};
    gpu::check_result(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(handles.physical_device, surface_.get(), &capabilities),
                      "vkGetPhysicalDeviceSurfaceCapabilitiesKHR");
    const VkExtent2D extent{
        std::clamp<std::uint32_t>(size.x, capabilities.minImageExtent.width, capabilities.maxImageExtent.width),
        std::clamp<std::uint32_t>(size.y, capabilities.minImageExtent.height, capabilities.maxImageExtent.height)};
    const VkCompositeAlphaFlagsKHR alpha_modes = capabilities.supportedCompositeAlpha;  // opaque is the lowest bit
    auto object = std::make_unique<gpu::Object>(device_, "swapchain", "window");
    swapchain_ = object->create(vkCreateSwapchainKHR, vkDestroySwapchainKHR,
                                {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                 .surface = surface_.get(),
                                 .minImageCount = capabilities.minImageCount,
                                 .imageFormat = format_.format,
                                 .imageColorSpace = format_.colorSpace,
                                 .imageExtent = extent,
                                 .imageArrayLayers = 1,
                                 .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                 .preTransform = capabilities.currentTransform,
                                 .compositeAlpha = static_cast<VkCompositeAlphaFlagBitsKHR>(alpha_modes & -alpha_modes),
                                 .presentMode = VK_PRESENT_MODE_FIFO_KHR,
                                 .clipped = VK_TRUE,
                                 .oldSwapchain = swapchain_});
    object_ = std::move(object);
    images_ = gpu::enumerate<VkImage>(vkGetSwapchainImagesKHR, handles.device, swapchain_);
    const auto create_semaphore = [&] {
        return object_->create(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
    };
    acquire_semaphore_ = create_semaphore();
    present_semaphores_.resize(images_.size());
    std::ranges::generate(present_semaphores_, create_semaphore);
    target_ = gpu::Texture(device_, {.name = "window",
                                     .width = static_cast<int>(extent.width),
                                     .height = static_cast<int>(extent.height),
                                     .format = format_.format,
                                     .is_render_target = true});
    size_ = size;
}

const gpu::Texture& Swapchain::get_target(glm::ivec2 size) {
    if (size != size_) recreate(size);
    return target_;
}

void Swapchain::record_copy(gpu::CommandList& commands, VkImage image) const {
    constexpr VkImageLayout source_layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    constexpr VkImageLayout destination_layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    constexpr VkImageSubresourceLayers subresource{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    const VkImageCopy region{
        .srcSubresource = subresource, .dstSubresource = subresource, .extent = target_.get_extent()};
    transition_layout(commands.get_handle(), target_.get_handle(), target_.get_default_layout(), source_layout);
    transition_layout(commands.get_handle(), image, VK_IMAGE_LAYOUT_UNDEFINED, destination_layout);
    vkCmdCopyImage(commands.get_handle(), target_.get_handle(), source_layout, image, destination_layout, 1, &region);
    transition_layout(commands.get_handle(), image, destination_layout, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    transition_layout(commands.get_handle(), target_.get_handle(), source_layout, target_.get_default_layout());
}

bool Swapchain::present(gpu::CommandList& commands) {
    std::uint32_t index = 0;
    VkResult result = vkAcquireNextImageKHR(device_.get_handles().device, swapchain_, UINT64_MAX, acquire_semaphore_,
                                            nullptr, &index);
    if (result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR) {
        record_copy(commands, images_[index]);
        commands.submit(acquire_semaphore_, present_semaphores_[index]);
        const VkPresentInfoKHR info{
            VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 1, &present_semaphores_[index], 1, &swapchain_, &index};
        result = device_.with_queue([&](VkQueue queue) { return vkQueuePresentKHR(queue, &info); });
        commands.wait();
    } else {
        commands.submit_and_wait();
    }
    if (result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_SUBOPTIMAL_KHR) {
        size_ = {0, 0};
        return result == VK_SUBOPTIMAL_KHR;
    }
    gpu::check_result(result, "vkAcquireNextImageKHR or vkQueuePresentKHR");
    return true;
}

}  // namespace relief::viewer
