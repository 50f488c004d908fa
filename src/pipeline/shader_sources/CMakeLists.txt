relief_library(shader_sources PUBLIC relief_base)
relief_embed(relief_shader_sources built_in_shaders ${PROJECT_SOURCE_DIR}/shaders)
