find_package(JPEG REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
relief_library(image PUBLIC relief_core PRIVATE JPEG::JPEG PkgConfig::isal)
