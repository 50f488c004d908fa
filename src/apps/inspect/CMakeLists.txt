relief_library(inspect
    PUBLIC relief_base relief_image relief_material relief_render
    PRIVATE relief_heightfield relief_page)
relief_embed(relief_inspect inspector_page ${CMAKE_CURRENT_SOURCE_DIR}/files)
