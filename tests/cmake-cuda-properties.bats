#!/usr/bin/env bats
# Each of CMake's CUDA properties takes effect on a GPU target, or is rejected by name.

load helpers/common
load helpers/cmake

setup() {
    enter_sandbox
    kernel a.cu
    kernel b.cu
}

@test "PTX, cubin, fatbin and OptiX compilation are rejected by name" {
    # shellcheck disable=SC2016
    project CUDA <<<'add_gpu_library(a OBJECT a.cu ARCHITECTURES 90)
set_target_properties(a PROPERTIES CUDA_${KIND}_COMPILATION ON)'
    for kind in PTX CUBIN FATBIN OPTIX; do
        refused "does not support CUDA_${kind}_COMPILATION" -DKIND=$kind
    done
}

@test "device link-time optimisation is rejected by name, but not the host's" {
    project CXX <<<'add_gpu_library(a STATIC a.cu ARCHITECTURES 90)'
    configure -DCMAKE_BUILD_TYPE=Release -DCMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE=ON
    refused "INTERPROCEDURAL_OPTIMIZATION_RELEASE with CUDA_SEPARABLE_COMPILATION" \
        -DCMAKE_CUDA_SEPARABLE_COMPILATION=ON
}

@test "a unity build of several CUDA sources is rejected by name, unless they are left out of it" {
    # shellcheck disable=SC2016
    project CXX <<<'add_gpu_library(a STATIC a.cu b.cu ARCHITECTURES 90)
set_source_files_properties(b.cu PROPERTIES SKIP_UNITY_BUILD_INCLUSION "${SKIP}")'
    refused "UNITY_BUILD would join" -DCMAKE_UNITY_BUILD=ON -DSKIP=OFF
    configure -DSKIP=ON
}

@test "with CUDA_ARCHITECTURES OFF, the flags give the architectures" {
    kernel c.c
    project <<'END'
add_gpu_pack(p KERNELS c.c)
target_compile_options(p PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:SHELL:-gencode arch=compute_90a,code=sm_90a>")
END
    configure_and_build -DCMAKE_CUDA_ARCHITECTURES=OFF -DCMAKE_CUDA_FLAGS=-arch=compute_80
    assert_images build/p.gpupack compute_80 sm_90a
}

@test "conditions on the CUDA language hold for GPU sources, also where it is not enabled" {
    kernel sub/c.c 'OWN + LINKED + IMPORTED + DIRECTORY + SOURCE + HEADER' '#include <header.h>' \
        '#ifdef WRONG' '#error a flag of another language' '#endif'
    write sub/include/header.h '#define HEADER 32'
    write sub/host.c '#ifdef OWN' '#error a flag of CUDA' '#endif' 'int host;'
    cat >sub/CMakeLists.txt <<'END'
add_compile_definitions($<$<COMPILE_LANGUAGE:CUDA>:DIRECTORY=8>)
add_library(imported INTERFACE IMPORTED)
target_compile_options(imported INTERFACE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-DIMPORTED=4>)
add_library(linked INTERFACE)
target_compile_definitions(linked INTERFACE $<IF:$<COMPILE_LANGUAGE:CXX,CUDA>,LINKED=2,WRONG>)
target_include_directories(linked INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:${CMAKE_CURRENT_SOURCE_DIR}/include>)
add_gpu_library(a STATIC host.c KERNELS c.c ARCHITECTURES 90-virtual)
target_link_libraries(a PRIVATE imported linked)
set_source_files_properties(c.c PROPERTIES COMPILE_OPTIONS $<$<COMPILE_LANGUAGE:CUDA>:-DSOURCE=16>)
END
    # shellcheck disable=SC2016
    project C <<<'add_subdirectory(sub)
target_compile_definitions(a PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:OWN=1>)'
    configure_and_build
    assert_stores 63 build/sub/a.gpu/sm_90/c.c.ptx
}
