find_package(glm REQUIRED)
find_package(meshoptimizer REQUIRED)
pkg_check_modules(assimp REQUIRED IMPORTED_TARGET assimp>=5.2)
pkg_check_modules(draco REQUIRED IMPORTED_TARGET draco)
relief_library(geometry
    PUBLIC relief_base glm::glm
    PRIVATE relief_image meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json PkgConfig::assimp PkgConfig::draco)
