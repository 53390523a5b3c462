#!/usr/bin/env bats
# Which setting wins, and which flags reach a kernel. One project, with a pack for each rule.

load helpers/common
load helpers/cmake

setup_file() {
    enter_sandbox
    local name
    for name in value own listed flagged; do
        kernel $name.c VALUE '#ifndef VALUE' '#define VALUE 1000' '#endif'
    done
    kernel plain.c
    kernel narrow.c
    kernel shadow.c VALUE '#include <value.h>'
    kernel shadow_own.c VALUE '#include <value.h>'
    kernel release.c NDEBUG+10
    kernel text.c 'sizeof TEXT'
    write near/value.h '#define VALUE 21'
    write system/value.h '#define VALUE 22'
    write own/value.h '#define VALUE 23'
    write old/CMakeLists.txt "add_definitions(-include $PWD/near/value.h)" \
        'add_gpu_pack(old_style KERNELS ../value.c)'
    write sub/CMakeLists.txt 'add_gpu_pack(from_parent KERNELS ../value.c)'
    write sub2/CMakeLists.txt 'set(GPU_STAGES_ARCHITECTURES 86-real)' \
        'set(GPU_STAGES_OPTIONS -DVALUE=1)' 'add_gpu_pack(by_variable KERNELS ../value.c)' \
        'add_gpu_pack(by_keyword KERNELS ../plain.c ARCHITECTURES 89-real)' \
        'add_gpu_pack(by_property KERNELS ../value.c)' \
        'set_target_properties(by_property PROPERTIES GPU_OPTIONS -DVALUE=2)'
    project NONE <<'END'
set(CMAKE_RELEASE_POSTFIX -not-for-packs)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY_RELEASE not-for-packs)
add_subdirectory(old)
add_subdirectory(sub)
add_subdirectory(sub2)
set_target_properties(from_parent PROPERTIES GPU_ARCHITECTURES 80-virtual GPU_OPTIONS -DVALUE=3)

add_gpu_pack(by_cmake KERNELS release.c)
add_gpu_pack(by_cuda_property KERNELS plain.c)
set_target_properties(by_cuda_property PROPERTIES CUDA_ARCHITECTURES 87-virtual)
add_gpu_pack(by_source KERNELS plain.c narrow.c ARCHITECTURES 80-virtual)
set_source_files_properties(narrow.c PROPERTIES GPU_ARCHITECTURES 90a-real)
add_gpu_pack(spellings KERNELS plain.c ARCHITECTURES 75-virtual 86-real 90 90-real 100f-real)
add_gpu_pack(majors KERNELS plain.c ARCHITECTURES all-major)

add_gpu_pack(sources KERNELS value.c own.c listed.c flagged.c)
set_target_properties(sources PROPERTIES GPU_OPTIONS "-DVALUE=4 -DOTHER")
set_source_files_properties(own.c PROPERTIES GPU_OPTIONS -DOTHER)
set_source_files_properties(listed.c PROPERTIES GPU_OPTIONS "$<$<CONFIG:Release>:-DA;-DVALUE=5>")
set_source_files_properties(flagged.c PROPERTIES GPU_OPTIONS "" COMPILE_DEFINITIONS "VALUE=A+B+C"
                            COMPILE_FLAGS "-DA=1 -DB=2" COMPILE_OPTIONS -DC=3)

add_gpu_pack(transitive KERNELS value.c)
target_link_libraries(transitive PRIVATE outer)
add_library(outer INTERFACE)
target_link_libraries(outer INTERFACE inner)
add_library(inner INTERFACE)
target_compile_definitions(inner INTERFACE $<$<CONFIG:Release>:VALUE=7> $<$<CONFIG:Debug>:VALUE=8>)
target_compile_options(inner INTERFACE $<$<COMPILE_LANGUAGE:CXX>:--not-for-kernels>)

add_gpu_pack(includes KERNELS shadow.c shadow_own.c)
target_include_directories(includes SYSTEM PRIVATE system)
target_include_directories(includes PRIVATE near)
set_source_files_properties(shadow_own.c PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_SOURCE_DIR}/own)

add_gpu_pack(text KERNELS text.c)
target_compile_definitions(text PRIVATE [[TEXT="a\;b > $HOME `é` 'c'"]])

set(GPU_STAGES_LAUNCHER sh ${CMAKE_SOURCE_DIR}/log.sh "a label")
add_gpu_pack(launched KERNELS plain.c ARCHITECTURES 90)
END
    # shellcheck disable=SC2016
    write log.sh 'echo "$1: ${2##*/}" >>launched.log' 'shift' 'exec "$@"'
    configure_and_build -DCMAKE_CUDA_ARCHITECTURES=90-virtual -DCMAKE_BUILD_TYPE=Release
}

setup() {
    enter_shared_project
}

@test "architectures: CMAKE_CUDA_ARCHITECTURES is the default" {
    assert_images build/by_cmake.gpupack compute_90
}

@test "architectures: a target's CUDA_ARCHITECTURES wins over CMAKE_CUDA_ARCHITECTURES" {
    assert_images build/by_cuda_property.gpupack compute_87
}

@test "architectures: GPU_STAGES_ARCHITECTURES wins over CMAKE_CUDA_ARCHITECTURES" {
    assert_images build/sub2/by_variable.gpupack sm_86
}

@test "architectures: the keyword wins over the variables" {
    assert_images build/sub2/by_keyword.gpupack sm_89
}

@test "architectures: the source wins over the target" {
    assert_equal "$(cd build/by_source.gpu && echo sm_*/*.ptx)" "sm_80/plain.c.ptx sm_90a/narrow.c.ptx"
}

@test "architectures: -real, -virtual, repeats and families mean what they mean to CMake" {
    assert_images build/spellings.gpupack compute_75 sm_86 sm_90 compute_90 sm_100f
    assert [ ! -e build/spellings.gpu/sm_75/plain.c.cubin ]
}

@test "architectures: all-major packs the images that nvcc would" {
    local images
    mapfile -t images < <(nvcc --dryrun -arch=all-major -c x.cu 2>&1 |
        grep -oE 'kind=[a-z]+,sm=[0-9]+' | sed 's/kind=elf,sm=/sm_/; s/kind=ptx,sm=/compute_/')
    assert_images build/majors.gpupack "${images[@]}"
}

@test "options: GPU_STAGES_OPTIONS is the default" {
    assert_stores 1 build/sub2/by_variable.gpu/sm_86/__/value.c.ptx
}

@test "options: the target wins over the variable" {
    assert_stores 2 build/sub2/by_property.gpu/sm_86/__/value.c.ptx
}

@test "options: the source wins over the target" {
    assert_stores 4 build/sources.gpu/sm_90/value.c.ptx
    assert_stores 1000 build/sources.gpu/sm_90/own.c.ptx
}

@test "options: generator expressions may hold lists" {
    assert_stores 5 build/sources.gpu/sm_90/listed.c.ptx
}

@test "a parent directory may change a target's settings" {
    assert_stores 3 build/sub/from_parent.gpu/sm_80/__/value.c.ptx
}

@test "a source's COMPILE_DEFINITIONS, COMPILE_FLAGS and COMPILE_OPTIONS count" {
    assert_stores 6 build/sources.gpu/sm_90/flagged.c.ptx
}

@test "usage requirements arrive through libraries that are declared later" {
    assert_stores 7 build/transitive.gpu/sm_90/value.c.ptx
}

@test "SYSTEM includes come last, and a source's own come first" {
    assert_stores 21 build/includes.gpu/sm_90/shadow.c.ptx
    assert_stores 23 build/includes.gpu/sm_90/shadow_own.c.ptx
}

@test "flags given to add_definitions() count" {
    assert_stores 21 build/old/old_style.gpu/sm_90/__/value.c.ptx
}

@test "a Release build defines NDEBUG without the CUDA language" {
    assert_stores 11 build/by_cmake.gpu/sm_90/release.c.ptx
}

@test "a definition's text arrives as written" {
    assert_stores 21 build/text.gpu/sm_90/text.c.ptx
}

@test "GPU_STAGES_LAUNCHER runs the heavy steps" {
    assert_equal "$(uniq -c build/launched.log | xargs)" "1 a label: gpu-ir-gen 3 a label: gpu-ptx-gen"
}
