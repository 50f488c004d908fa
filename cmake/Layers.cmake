# The directories of src in dependency order: relief_library() rejects a link to a library that comes later.
set(layer_1 base image geometry)
set(layer_2 heightfield material scene)
set(layer_3 pipeline/bake pipeline/shader_sources pipeline/page pipeline/assets pipeline/export pipeline/build)
set(layer_4 shader vulkan render render/bake_gpu city/format city/build city/runtime render/api)
set(layer_5 bindings/c apps/demo apps/compare apps/inspect apps/viewer apps/cli)

# Relief::bake needs neither the model importers nor Vulkan.
set(baker_directories base image heightfield material pipeline/bake bindings/c)
set(baker_libraries relief_base relief_image relief_heightfield relief_material relief_bake relief_c_api)

set(directories "")
foreach(layer RANGE 1 ${RELIEF_MAX_LAYER})
    list(APPEND directories ${layer_${layer}})
endforeach()
if(RELIEF_BAKER_ONLY)
    set(directories ${baker_directories})
elseif(RELIEF_MAX_LAYER LESS 3)
    message(FATAL_ERROR "RELIEF_MAX_LAYER is ${RELIEF_MAX_LAYER}; expected 3, 4 or 5")
endif()
# The C API is part of Relief::bake, which every configuration has.
list(APPEND directories bindings/c)
list(REMOVE_DUPLICATES directories)
foreach(directory IN LISTS directories)
    add_subdirectory(src/${directory})
endforeach()
