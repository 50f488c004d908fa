relief_library(page PUBLIC relief_base relief_image nlohmann_json::nlohmann_json)
relief_embed(relief_page page_files ${CMAKE_CURRENT_SOURCE_DIR}/files)
