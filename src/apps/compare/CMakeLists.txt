relief_library(compare
    PUBLIC relief_base relief_image relief_heightfield relief_vulkan
    PRIVATE relief_page relief_assets)
relief_embed(relief_compare compare_files ${CMAKE_CURRENT_SOURCE_DIR}/files)
