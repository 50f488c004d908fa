#include "render/startup.hpp"

#include <future>

#include "render/program.hpp"

namespace relief::render {

std::pair<LoadedScene, gpu::Device> load_scene_and_create_device(const std::function<LoadedScene()>& load) {
    std::future<gpu::Device> device = std::async(std::launch::async, gpu::Device::get_shared);
    // glslang's first compilation also parses all GLSL built-ins, so start it early. A cache hit skips glslang.
    const auto compiler_warmup =
        std::async(std::launch::async, compile_shader, make_builtin_source("passes/screen.vert", ShaderStage::vertex));
    LoadedScene scene = load();
    compiler_warmup.wait();
    return {std::move(scene), device.get()};
}

}  // namespace relief::render
