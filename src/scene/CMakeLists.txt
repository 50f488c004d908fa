find_package(glm REQUIRED)
relief_library(scene PUBLIC relief_base relief_material glm::glm PRIVATE relief_geometry)
