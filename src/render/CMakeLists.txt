relief_library(render
    PUBLIC relief_base relief_image relief_geometry relief_scene relief_assets relief_shader relief_vulkan
    PRIVATE relief_heightfield relief_material)
