#!/usr/bin/env bats
# The commands of the CMake package.

load helpers/common
load helpers/cmake

setup() {
    enter_sandbox
    export CUDAARCHS=90
}

write_main() {
    write "$1" "#include \"$2_kernels.h\"" \
        "int main(void) { GpuPack *pack; return $2_kernels_open(&pack); }"
}

@test "dumps are where the manual says, whatever the source's path" {
    mkdir "my projèct" && cd "my projèct"
    kernel "a b/fill.c" 1
    kernel "c/fill.c" 2 '#define fill other'
    kernel ../outside.c 3
    kernel template/made.c 4
    project NONE <<'END'
add_custom_command(OUTPUT gen/made.c COMMAND cp ${CMAKE_SOURCE_DIR}/template/made.c gen/made.c)
add_gpu_pack(p KERNELS "a b/fill.c" c/fill.c ../outside.c gen/made.c)
END
    configure_and_build
    local stems=(build/p.gpu/sm_90/{"a b/fill",c/fill,__/outside,__generated/gen/made}.c) stem
    assert_equal "$(find build/p.gpu -name '*.bc' -o -name '*.ptx' -o -name '*.cubin' | sort)" "$(
        for stem in "${stems[@]}"; do
            printf '%s\n' "$stem".{codegen.bc,linked.bc,optimized.bc,ptx,cubin}
        done | sort
    )"
    assert_stores 2 build/p.gpu/sm_90/c/fill.c.ptx
    assert_up_to_date
}

@test "a source or an architecture that leaves takes its dumps along" {
    kernel a.c && kernel b.c
    project NONE <<<'add_gpu_pack(p KERNELS a.c b.c ARCHITECTURES 80-virtual 90)'
    configure_and_build
    project NONE <<<'add_gpu_pack(p KERNELS a.c ARCHITECTURES 90-virtual)'
    build
    assert_equal "$(find build/p.gpu -name '*.ptx' -o -name '*.cubin')" build/p.gpu/sm_90/a.c.ptx
}

@test "IR, PTX and cubins enter at their own stage" {
    local name
    for name in text bits assembly machine; do kernel $name.c; done
    project NONE <<<'add_gpu_pack(p KERNELS text.c bits.c assembly.c machine.c)'
    configure_and_build
    succeeds llvm-dis-22 build/p.gpu/sm_90/text.c.codegen.bc -o text.ll
    cp build/p.gpu/sm_90/{bits.c.codegen.bc,assembly.c.ptx,machine.c.cubin} .
    project NONE <<<'add_gpu_pack(q KERNELS text.ll bits.c.codegen.bc assembly.c.ptx machine.c.cubin)'
    build
    succeeds gpu-pack list build/q.gpupack
    for name in text bits assembly machine; do assert_line "  kernel $name"; done
    assert_equal "$(cd build/q.gpu/sm_90 && echo assembly* machine*)" \
        "assembly.c.ptx.cubin assembly.c.ptx.ptx machine.c.cubin.cubin"
}

@test "with no architecture set, the default is nvcc's, and says so" {
    kernel a.c
    project NONE <<<'add_gpu_pack(p KERNELS a.c)'
    CUDAARCHS='' configure
    assert_output --regexp "no architecture is set, so building for nvcc's default \([0-9]+"
}

@test "the cache is inside the build tree unless the environment names one" {
    kernel a.c
    project NONE <<<'add_gpu_pack(p KERNELS a.c)'
    unset GPU_STAGES_CACHE_DIR
    configure_and_build
    succeeds grep -Fx -- "--cache-dir=$PWD/build/gpu-stages-cache" build/CMakeFiles/p.support/*.cubin.rsp
    assert_equal "$(ls -A "$HOME")" ""
}

@test "a later bitcode library overrides an earlier one, and brings its own and its includes" {
    kernel a.c 'value()' '#include "value.h"'
    write include/value.h 'int value(void);'
    write first.c 'int value(void) { return 1; }'
    write second.c 'int base(void);' 'int value(void) { return base() + 2; }'
    write base.ll 'define i32 @base() { ret i32 30 }'
    project C <<'END'
add_gpu_pack(p KERNELS a.c BITCODE_LIBRARIES first second)
add_gpu_pack(q KERNELS a.c ARCHITECTURES 80)
target_link_libraries(q PRIVATE math::first)
add_gpu_bitcode_library(first first.c)
add_library(math::first ALIAS first)
target_include_directories(first PUBLIC include)
add_gpu_bitcode_library(second second.c BITCODE_LIBRARIES base.ll)
END
    configure_and_build
    assert_stores 32 build/p.gpu/sm_90/a.c.ptx
    assert_stores 1 build/q.gpu/sm_80/a.c.ptx
    assert_equal "$(echo build/{first,second}.gpu/sm_*)" \
        "build/first.gpu/sm_80 build/first.gpu/sm_90 build/second.gpu/sm_90"
}

@test "a program with KERNELS links no CUDA library, given only CMAKE_CUDA_COMPILER" {
    kernel a.c
    write_main main.c app
    project C <<<'add_gpu_executable(app main.c KERNELS a.c)'
    copy_toolkit elsewhere
    configure_and_build -DCMAKE_CUDA_COMPILER="$PWD/elsewhere/bin/nvcc"
    succeeds build/app
    succeeds ninja -C build -t commands app
    refute_output --partial cudart
    assert_output --partial "$PWD/elsewhere/bin/ptxas"
}

@test "a -virtual architecture needs no ptxas, and a real one says that it does" {
    kernel a.c
    copy_toolkit small && rm small/bin/ptxas
    project NONE <<<'add_gpu_pack(p KERNELS a.c)'
    configure_and_build -DCUDAToolkit_ROOT="$PWD/small" -DCMAKE_CUDA_ARCHITECTURES=90-virtual
    assert_images build/p.gpupack compute_90
    refused "architecture 90 needs ptxas" -DCMAKE_CUDA_ARCHITECTURES=90
}

@test "target_gpu_sources gives each call's sources their own architectures" {
    kernel portable.c && kernel sub/hopper.c
    write_main main.c app
    write sub/CMakeLists.txt 'target_gpu_sources(app KERNELS hopper.c ARCHITECTURES 90a)'
    project C <<'END'
add_executable(app main.c)
target_link_libraries(app m)
add_subdirectory(sub)
target_gpu_sources(app KERNELS portable.c)
END
    configure_and_build -DCMAKE_CUDA_ARCHITECTURES=80
    assert_equal "$(cd build/app.gpu && find . -name '*.cubin' | sort | xargs)" \
        "./sm_80/portable.c.cubin ./sm_90a/sub/hopper.c.cubin"
}

@test "a Hopper-only source fails by name for another architecture, until it is restricted" {
    kernel portable.c
    kernel hopper.c 'fence()' \
        'static int fence(void) { __asm__ volatile("wgmma.fence.sync.aligned;"); return 1; }'
    project NONE <<<'add_gpu_pack(p KERNELS portable.c hopper.c ARCHITECTURES 90a 120)'
    configure
    fails ninja -C build
    assert_line --regexp 'FAILED: .*sm_120/hopper\.c\.cubin'
    echo 'set_source_files_properties(hopper.c PROPERTIES GPU_ARCHITECTURES 90a)' >>CMakeLists.txt
    build
    assert_images build/p.gpupack {sm,compute}_{90a,120}
}

@test "another build folder gives the same object, also with ccache posing as the compilers" {
    require_command ccache
    kernel a.cu
    project CXX <<<'add_gpu_library(lib a.cu)'
    configure_and_build
    mkdir posing && ln -s "$(command -v ccache)" posing/g++ && ln -s g++ posing/nvcc
    PATH=$PWD/posing:$PATH
    succeeds cmake -S . -B other/build -G Ninja -DCMAKE_PREFIX_PATH="$PREFIX"
    succeeds ninja -C other/build
    succeeds cmp {,other/}build/lib.gpu/objects/a.cu.o
}

@test "host compiles do not wait for the device chain, nor it for them" {
    kernel a.c && kernel lib/b.c
    write main.c 'int main(void) { return 0; }'
    write lib/CMakeLists.txt 'add_gpu_library(lib ../main.c KERNELS b.c)'
    project C <<'END'
add_subdirectory(lib)
add_gpu_executable(app main.c KERNELS a.c)
target_link_libraries(app PRIVATE lib)
END
    configure
    succeeds ninja -C build -t commands CMakeFiles/app.dir/main.c.o
    refute_output --partial codegen.bc
    succeeds ninja -C build -t commands app.stages
    assert_output --partial a.c.codegen.bc
    refute_output --regexp '/b\.c\.codegen|main\.c'
}

@test "a plain program that takes TARGET_OBJECTS gets the libraries that they need" {
    kernel a.c
    write_main main.c objects
    project C <<'END'
add_gpu_library(objects OBJECT main.c KERNELS a.c)
add_executable(app $<TARGET_OBJECTS:objects>)
END
    configure_and_build
    succeeds build/app
}

@test "a library of kernels alone builds its header, though nothing includes it" {
    kernel a.c
    project C <<'END'
add_gpu_library(alone STATIC KERNELS a.c)
install(FILES ${CMAKE_BINARY_DIR}/alone.gpu/include/alone_kernels.h DESTINATION include)
END
    configure_and_build
    assert_up_to_date
    succeeds cmake --install build --prefix installed
    succeeds grep -q alone_launch_a installed/include/alone_kernels.h
}

@test "a project's own variables stay out of the stages' commands" {
    kernel a.c
    project NONE <<'END'
set(half_options --stray)
set(stage_flags --stray)
add_gpu_pack(p KERNELS a.c)
END
    configure
    succeeds ninja -C build -t commands p
    assert_output --partial gpu-ptx-gen
    refute_output --partial " --stray"
}

@test "libraries and packs install and export, for users who have no clang" {
    kernel a.c
    write api.c '#include "api_kernels.h"' \
        'int open_kernels(void) { GpuPack *pack; return api_kernels_open(&pack); }'
    project C <<'END'
add_gpu_library(api OBJECT api.c KERNELS a.c)
add_gpu_pack(loose KERNELS a.c)
install(TARGETS api EXPORT api OBJECTS DESTINATION lib)
install(TARGETS loose DESTINATION share)
install(EXPORT api DESTINATION lib)
END
    configure_and_build
    succeeds cmake --install build --prefix installed
    succeeds gpu-pack verify installed/share/loose.gpupack
    rm -r build
    write main.c 'int open_kernels(void);' 'int main(void) { return open_kernels(); }'
    project C <<'END'
include(installed/lib/api.cmake)
add_executable(user main.c)
target_link_libraries(user api)
END
    configure_and_build -DGPU_STAGES_CLANG=/none/clang
    succeeds build/user
}
