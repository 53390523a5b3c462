#!/usr/bin/env bats
# One project with generated files and several kinds of target, under each generator.

load helpers/common
load helpers/cmake

setup() {
    enter_sandbox
    kernel a.c 'OWN + THEIRS + LEVEL' '#include "own.h"' '#include "theirs.h"' '#include "level.h"'
    write level.h '#ifdef NDEBUG' '#define LEVEL 100' '#else' '#define LEVEL 200' '#endif'
    kernel lib/template/made.c 'twice(4)' 'int twice(int);'
    write lib/twice.c 'int twice(int value) { return 2 * value; }'
    write lib/generator.c '#include <stdio.h>' 'int main(void) { puts("#define THEIRS 2"); }'
    write main.c '#include "app_kernels.h"' '#include "lib_kernels.h"' \
        'int main(void) { GpuPack *p; return app_kernels_open(&p) || lib_kernels_open(&p); }'
    cat >lib/CMakeLists.txt <<'END'
add_executable(generator generator.c)
add_custom_command(OUTPUT theirs.h COMMAND generator > theirs.h)
add_custom_command(OUTPUT made.c COMMAND cp ${CMAKE_CURRENT_SOURCE_DIR}/template/made.c made.c)
add_gpu_bitcode_library(twice twice.c)
add_gpu_library(lib OBJECT theirs.h KERNELS made.c BITCODE_LIBRARIES twice)
target_include_directories(lib PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
END
    project C <<'END'
set(CMAKE_CUDA_ARCHITECTURES 90-virtual)
set(CMAKE_INCLUDE_CURRENT_DIR ON)
add_subdirectory(lib)
add_custom_command(OUTPUT own.h COMMAND echo "#define OWN 40" > own.h VERBATIM)
add_gpu_executable(app main.c own.h KERNELS a.c)
target_link_libraries(app PRIVATE lib)
add_gpu_pack(loose KERNELS lib/template/made.c BITCODE_LIBRARIES twice)
END
}

@test "Ninja generates headers and sources before the device chain reads them" {
    configure
    build --target app.stages
    assert_stores 242 build/app.gpu/sm_90/a.c.ptx
    build
    assert_stores 8 build/lib/lib.gpu/sm_90/__generated/made.c.ptx
    succeeds build/app
    sed -i 's/THEIRS 2/THEIRS 3/' lib/generator.c
    rm build/lib/theirs.h
    build
    assert_stores 243 build/app.gpu/sm_90/a.c.ptx
    assert_up_to_date
}

@test "Ninja Multi-Config keeps each configuration's dumps apart" {
    GENERATOR="Ninja Multi-Config" configure
    build --config Debug
    build --config Release
    assert_stores 242 build/app.gpu/Debug/sm_90/a.c.ptx
    assert_stores 142 build/app.gpu/Release/sm_90/a.c.ptx
    succeeds build/Release/app
    succeeds gpu-pack verify build/Release/loose.gpupack
    assert_up_to_date --config Release
}

@test "Makefiles build in parallel, follow headers and flags, and then settle" {
    require_command make
    GENERATOR="Unix Makefiles" configure
    succeeds make -C build -j 4
    succeeds build/app
    succeeds gpu-pack verify build/loose.gpupack
    sed -i 's/200/300/' level.h
    build
    assert_stores 342 build/app.gpu/sm_90/a.c.ptx
    echo 'target_compile_definitions(app PRIVATE NDEBUG)' >>CMakeLists.txt
    build
    assert_stores 142 build/app.gpu/sm_90/a.c.ptx
    build
    refute_output --regexp 'Sorting|Parsing|Linking|Packing'
}
