// Presents an offscreen render target by copying it to a swapchain image.
#pragma once

#include <glm/vec2.hpp>

#include "vulkan/command_list.hpp"

struct GLFWwindow;

namespace relief::viewer {

class Swapchain {
public:
    Swapchain(const gpu::Device& device, GLFWwindow* window);
    Swapchain(const Swapchain&) = delete;
    Swapchain& operator=(const Swapchain&) = delete;
    ~Swapchain();

    /// Returns the next frame's render target, recreating the swapchain if needed. It stores sRGB-encoded UNORM values.
    const gpu::Texture& get_target(glm::ivec2 size);

    /// Submits `commands`, which render the target, and presents it. Returns false if the swapchain was out of date, in
    /// which case the caller must render again.
    bool present(gpu::CommandList& commands);

private:
    void recreate(glm::ivec2 size);
    void record_copy(gpu::CommandList& commands, VkImage image) const;

    gpu::Device device_;
    std::shared_ptr<VkSurfaceKHR_T> surface_;
    VkSurfaceFormatKHR format_{};
    std::unique_ptr<gpu::Object> object_;  ///< owns the handles below
    VkSwapchainKHR swapchain_ = nullptr;
    std::vector<VkImage> images_;
    VkSemaphore acquire_semaphore_ = nullptr;
    std::vector<VkSemaphore>
        present_semaphores_;  ///< per image: only reacquiring it shows that the present has finished
    gpu::Texture target_;
    glm::ivec2 size_{0};  ///< at creation; zero when the swapchain is out of date
};

}  // namespace relief::viewer
