#pragma once

#include "pipeline/assets/loaded_scene.hpp"
#include "vulkan/device.hpp"

namespace relief::render {

/// Calls `load` while the shared device and the shader compiler initialize on other threads.
std::pair<LoadedScene, gpu::Device> load_scene_and_create_device(const std::function<LoadedScene()>& load);

}  // namespace relief::render
