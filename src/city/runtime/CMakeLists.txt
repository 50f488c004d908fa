find_package(Threads REQUIRED)
relief_library(city_runtime PUBLIC relief_base relief_vulkan relief_render relief_city_format PRIVATE Threads::Threads)
