relief_library(render_api PUBLIC relief_base PRIVATE relief_render)
