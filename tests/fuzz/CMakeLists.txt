# relief_fuzzer(NAME SOURCE LIBRARY): the libFuzzer program fuzz_NAME. scripts/fuzz builds, seeds and runs it.
function(relief_fuzzer name source library)
    add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(fuzz_${name} PRIVATE ${library})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

foreach(format png tga bmp hdr tiff dds ktx2)
    relief_fuzzer(${format} image_fuzz.cpp relief_image)
    target_compile_definitions(fuzz_${format} PRIVATE FORMAT="${format}" DECODE=decode_${format})
    target_link_libraries(fuzz_${format} PRIVATE isal)
endforeach()
relief_fuzzer(cone cone_fuzz.cpp relief_material)
relief_fuzzer(zip zip_fuzz.cpp relief_material)
foreach(format gltf obj ply)
    relief_fuzzer(${format} model_fuzz.cpp relief_mesh)
    target_compile_definitions(fuzz_${format} PRIVATE READ=read_${format})
endforeach()

relief_fuzzer(toml toml_fuzz.cpp relief_scene)
# These two need a file or two of a large library.
set(src ${PROJECT_SOURCE_DIR}/src)
relief_fuzzer(hlsl "hlsl_fuzz.cpp;${src}/gpu/hlsl_dialect.cpp;${src}/gpu/shader_tokens.cpp" relief_scene)
relief_fuzzer(archive "archive_fuzz.cpp;${src}/assets/mesh_file.cpp" relief_scene)
