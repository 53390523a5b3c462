#!/usr/bin/env bats
# Projects that enable CMake's CUDA language, and sources that nvcc builds.

load helpers/common
load helpers/cmake

setup_file() {
    enter_sandbox
    mkdir gpu
    kernel gpu/flags.c 'COMMON + RELEASE + OPTION + DEFINITION + HEADER + flags_EXPORTS' \
        '#include <header.h>' '#ifdef WRONG' '#error a flag of another language' '#endif'
    write gpu/include/header.h '#define HEADER 160'
    kernel gpu/by_nvcc.cu VALUE '#include "value.h"'
    write gpu/value.h '#define VALUE 5'
    write gpu/main.cu '#include "value.h"' '__global__ void plain(int *out) { *out = VALUE; }' \
        'int main() { return 0; }'
    write gpu/empty.cpp 'int main() { return 0; }'
    cp -r "$ROOT/tests/gpu/separable" gpu
    write_script host-compiler "echo \"\$*\" >>'$PWD/host.log'" "exec '$(get_nvcc_host_compiler)' \"\$@\""
    cat >gpu/CMakeLists.txt <<'END'
enable_language(CXX CUDA)
string(APPEND CMAKE_CUDA_FLAGS " -DCOMMON=10")
string(APPEND CMAKE_CUDA_FLAGS_RELEASE " -DRELEASE=20")
add_library(settings INTERFACE)
target_compile_options(settings INTERFACE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:SHELL:-D OPTION=40>")
target_compile_definitions(settings INTERFACE $<IF:$<COMPILE_LANGUAGE:CUDA>,DEFINITION=80,WRONG>)
target_include_directories(settings INTERFACE
                           $<$<COMPILE_LANGUAGE:CUDA>:${CMAKE_CURRENT_SOURCE_DIR}/include>)
add_gpu_library(flags SHARED KERNELS flags.c)
target_link_libraries(flags PRIVATE settings)

add_gpu_executable(whole main.cu KERNELS by_nvcc.cu ARCHITECTURES 80-virtual 90)
set_target_properties(whole PROPERTIES GPU_FRONTEND nvcc)

set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(mixed STATIC separable/physics/scale.cu)
target_gpu_sources(mixed separable/physics/launch.cu)
add_executable(user separable/host_only.cpp)
target_include_directories(user PRIVATE separable/physics)
target_link_libraries(user PRIVATE mixed)
set_target_properties(user PROPERTIES CUDA_ARCHITECTURES 80)
add_gpu_library(objects OBJECT separable/offset.cu)
add_executable(borrower empty.cpp $<TARGET_OBJECTS:objects>)
set_target_properties(borrower PROPERTIES CUDA_SEPARABLE_COMPILATION OFF)
END
    project CXX <<<'add_subdirectory(gpu)'
    configure_and_build -DCMAKE_CUDA_ARCHITECTURES=90-real -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_CUDA_HOST_COMPILER="$PWD/host-compiler"
}

setup() {
    enter_shared_project
}

@test "CMAKE_CUDA_FLAGS and what is under COMPILE_LANGUAGE:CUDA count" {
    assert_stores 311 build/gpu/flags.gpu/sm_90/flags.c.ptx
}

@test "CMAKE_CUDA_HOST_COMPILER is the host compiler" {
    succeeds grep -e -print-libgcc-file-name host.log
}

@test "GPU_FRONTEND nvcc gives dumps from .ptx on" {
    assert_equal "$(cd build/gpu/whole.gpu && find sm_* -type f | sort | xargs)" \
        "$(echo sm_80/{by_nvcc,main}.cu.ptx sm_90/{by_nvcc,main}.cu.{cubin,ptx})"
    succeeds grep "NVIDIA NVVM Compiler" build/gpu/whole.gpu/sm_90/main.cu.ptx
    succeeds build/gpu/whole
}

@test "GPU_FRONTEND nvcc follows headers, and then has nothing to do" {
    assert_up_to_date
    write gpu/value.h '#define VALUE 6'
    build
    assert_stores 6 build/gpu/whole.gpu/sm_90/main.cu.ptx
    assert_stores 6 build/gpu/whole.gpu/sm_90/by_nvcc.cu.ptx
    assert_up_to_date
}

@test "target_gpu_sources leaves a plain target's other CUDA files to nvcc" {
    assert_equal "$(find build/gpu/mixed.gpu -name '*.cubin')" \
        build/gpu/mixed.gpu/sm_90/separable/physics/launch.cu.cubin
    assert [ -f build/gpu/CMakeFiles/mixed.dir/separable/physics/scale.cu.o ]
}

@test "a program device-links both compilers' objects, for the library's architectures" {
    assert_runs build/gpu/user
    succeeds ninja -C build -t commands gpu/user
    assert_line --regexp 'code=\[?sm_90.* -dlink'
}

@test "a plain program device-links the relocatable objects that it takes" {
    succeeds build/gpu/borrower
}
