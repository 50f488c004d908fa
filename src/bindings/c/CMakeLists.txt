relief_library(c_api PUBLIC relief_base relief_image relief_bake PRIVATE relief_material)
target_compile_definitions(relief_c_api PRIVATE RELIEF_VERSION="${PROJECT_VERSION}")
