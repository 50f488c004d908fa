relief_library(demo PUBLIC relief_base relief_image PRIVATE relief_heightfield relief_material relief_bake)
relief_embed(relief_demo starter_files ${PROJECT_SOURCE_DIR}/examples/starter)
