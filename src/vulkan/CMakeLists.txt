pkg_check_modules(vulkan REQUIRED IMPORTED_TARGET vulkan)
relief_library(vulkan PUBLIC relief_base relief_shader PkgConfig::vulkan)
