#!/usr/bin/env bats
# Ordinary .cu files, in a project that does not enable CMake's CUDA language.

load helpers/common
load helpers/cmake

setup_file() {
    enter_sandbox
    write api.cu '#include <noisy.h>' 'static_assert(__cplusplus / 100 == 2020);' \
        '#ifndef api_EXPORTS' '#error not exporting' '#endif' 'int counter;' \
        '__global__ void touch() {}' 'int hidden_function() { touch<<<1, 1>>>(); return counter; }' \
        '__attribute__((visibility("default"))) int shown_function() { return 0; }'
    write third/noisy.h 'inline void noisy() { int unused; }'
    write late.cpp '__global__ void late() {}' 'int late_function() { return 0; }'
    kernel offered.cu 3
    write never.cu '#error not for this configuration'
    write main.cpp 'int shown_function(), late_function();' \
        'int main() { return shown_function() + late_function(); }'
    write empty.cpp 'int main() { return 0; }'
    cp -r "$ROOT/tests/gpu/separable" "sé parable"
    project CXX <<'END'
add_gpu_library(api SHARED "$<$<CONFIG:Debug>:never.cu;missing.cu>" $<$<NOT:$<CONFIG:Debug>>:api.cu>)
target_include_directories(api SYSTEM PRIVATE third)
target_compile_options(api PRIVATE -Wall -Werror)
target_compile_features(api PRIVATE cuda_std_20)
set_target_properties(api PROPERTIES CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden
                      CUDA_RUNTIME_LIBRARY Shared)

add_gpu_library(late STATIC)
target_sources(late PRIVATE late.cpp)
set_source_files_properties(late.cpp PROPERTIES LANGUAGE CUDA)
install(TARGETS late EXPORT late DESTINATION lib)
install(EXPORT late DESTINATION lib)

add_library(offer INTERFACE)
target_sources(offer INTERFACE offered.cu)
add_gpu_executable(app main.cpp)
target_link_libraries(app PRIVATE api late offer)
add_subdirectory("sé parable")
add_executable(unrelated empty.cpp)
target_link_libraries(unrelated PRIVATE $<$<CONFIG:Debug>:separable_physics>)
END
    # GNU ld does not escape spaces in its depfile, so CMake would relink any target in "sé parable".
    configure_and_build -DCMAKE_CUDA_ARCHITECTURES=90-real -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
        -DCMAKE_LINK_DEPENDS_USE_LINKER=OFF
}

setup() {
    enter_shared_project
}

@test "a program links shared and static libraries of CUDA files" {
    succeeds build/app
    assert_up_to_date
}

@test "a source under a condition is built only where that holds" {
    assert_equal "$(cd build/api.gpu/sm_90 && echo ./*.cubin)" ./api.cu.cubin
}

@test "a .cpp that is added later with LANGUAGE CUDA goes through the stages" {
    succeeds grep '\.entry _Z4latev' build/late.gpu/sm_90/late.cpp.ptx
}

@test "a .cu among a library's INTERFACE_SOURCES is built for its user" {
    assert_stores 3 build/app.gpu/sm_90/offered.cu.ptx
}

@test "CUDA_VISIBILITY_PRESET hides a shared library's functions" {
    succeeds nm --dynamic --defined-only build/libapi.so
    assert_output --partial shown_function
    refute_output --partial hidden_function
}

@test "CUDA_RUNTIME_LIBRARY chooses the runtime, which is static by default" {
    succeeds readelf --dynamic build/libapi.so
    assert_output --partial libcudart.so
    succeeds readelf --dynamic "build/sé parable/separable"
    refute_output --partial libcudart.so
}

@test "an installed library's users need neither GPU Stages nor CUDA in their project" {
    cd "$BATS_TEST_TMPDIR/work"
    succeeds cmake --install "$BATS_FILE_TMPDIR/work/build" --prefix installed
    write main.cpp 'int late_function();' 'int main() { return late_function(); }'
    write CMakeLists.txt 'cmake_minimum_required(VERSION 4.4)' 'project(user CXX)' \
        'include(installed/lib/late.cmake)' 'add_executable(user main.cpp)' \
        'target_link_libraries(user late)'
    configure_and_build
    succeeds build/user
}

@test "separable code is device-linked across libraries, also for a plain program" {
    assert_runs "build/sé parable/separable"
    assert_runs "build/sé parable/separable_host_only"
}

@test "a separable library under a false condition leaves a program as it was" {
    succeeds build/unrelated
}

@test "an edit to a separable library links the device code again" {
    local object="build/sé parable/CMakeFiles/separable.support/device-link.o"
    cp "$object" before.o
    sed -i 's/value \* factor/factor * value + (value == 999)/' "sé parable/physics/scale.cu"
    build
    fails cmp before.o "$object"
}

@test "clangd understands a .cu from the compile commands" {
    require_command clangd-22
    succeeds clangd-22 --compile-commands-dir=build --check=api.cu --check-lines=1
    assert_output --partial "Compile command from CDB"
}
