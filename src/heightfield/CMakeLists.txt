find_package(glm REQUIRED)
find_package(hwy REQUIRED)
relief_library(heightfield NO_UNITY PUBLIC relief_base relief_image glm::glm PRIVATE hwy::hwy)
