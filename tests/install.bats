#!/usr/bin/env bats
# Each way to get GPU Stages gives one that builds a template, away from the checkout.

load helpers/common
load helpers/cmake

setup() {
    enter_sandbox
    BUILD=$PREFIX
    [[ -f $BUILD/CPackConfig.cmake ]] || BUILD=$PREFIX/..
    [[ -f $BUILD/CPackConfig.cmake ]] || skip "needs the build folder of the tools"
    PATH=${PATH#"$PREFIX/bin:"}
}

make_package() {
    ! is_sanitized || skip "packages hold the plain build"
    succeeds cpack --config "$BUILD/CPackConfig.cmake" -G "$1" -B packages
}

# build_template PREFIX NAME PROGRAM
build_template() {
    cp -r "$1/share/gpu-stages/templates/$2" .
    succeeds cmake -S "$2" -B "$2/build" -G Ninja -DCMAKE_PREFIX_PATH="$1" \
        -DCMAKE_CUDA_ARCHITECTURES="$(runnable_architecture)"
    succeeds ninja -C "$2/build" -v
    refute_output --partial "$ROOT"
    assert_runs "$2/build/$3"
}

@test "the tarball works wherever it is moved" {
    make_package TGZ
    tar -xf packages/*.tar.gz
    mv gpu-stages-* "móved here"
    build_template "$PWD/móved here" kernels-in-c saxpy
    build_template "$PWD/móved here" single-source histogram
}

@test "the .deb names what it needs, and works also when found through /lib" {
    require_command dpkg-shlibdeps
    make_package DEB
    succeeds dpkg-deb --field packages/*.deb Depends
    assert_output --regexp 'clang-22.*libc6'
    dpkg-deb --extract packages/*.deb root
    ln -s usr/lib root/lib
    cp -r root/usr/share/gpu-stages/templates/kernels-in-c/* .
    PREFIX=$PWD/root configure_and_build -DCMAKE_CUDA_ARCHITECTURES="$(runnable_architecture)"
    assert_runs build/saxpy
}

# The second way takes over the folders of the first, so the tools are compiled once.
@test "FetchContent from a git URL, and add_subdirectory, build the tools and then a template" {
    ! is_sanitized || skip "builds plain tools of its own"
    git init -q origin
    cp -r "$ROOT"/{CMakeLists.txt,bin,cmake,lib,ninja,packaging,templates} origin
    git -C origin add .
    git -C origin -c user.name=test -c user.email= commit -qm "A release"
    cp -r "$ROOT/templates/kernels-in-c" app
    local head=('cmake_minimum_required(VERSION 4.4)' 'project(consumer C)')
    write CMakeLists.txt "${head[@]}" "$(example docs/install.md FetchContent)" \
        'add_subdirectory(app)'
    PREFIX='' GPU_STAGES_TIMEOUT=900 configure_and_build -Durl="file://$PWD/origin" \
        -Dcommit="$(git -C origin rev-parse HEAD)" -DCMAKE_CUDA_ARCHITECTURES="$(runnable_architecture)"
    assert_runs build/app/saxpy

    write CMakeLists.txt "${head[@]}" \
        'add_subdirectory(build/_deps/gpustages-src _deps/gpustages-build)' \
        'add_gpu_executable(saxpy app/main.c KERNELS app/saxpy.c)'
    PREFIX='' GPU_STAGES_TIMEOUT=900 configure_and_build
    assert_runs build/saxpy
    succeeds cmake --install build --prefix installed
    [[ -f installed/lib/libgpupack.a && ! -e installed/bin ]]
}

@test "a library's users need only the runtime, through CMake or pkg-config" {
    kernel a.c
    write api.c '#include "api_kernels.h"' \
        'int open_kernels(void) { GpuPack *pack; return api_kernels_open(&pack); }'
    project C <<'END'
add_gpu_library(api STATIC api.c KERNELS a.c)
install(TARGETS api EXPORT api ARCHIVE DESTINATION lib)
install(EXPORT api DESTINATION lib)
END
    configure_and_build
    succeeds cmake --install build --prefix small
    succeeds cmake --install "$BUILD" --prefix "$PWD/small" --component runtime
    [[ ! -e small/bin ]]
    rm -r build
    write main.c 'int open_kernels(void);' 'int main(void) { return open_kernels(); }'
    project C <<'END'
include(small/lib/api.cmake)
add_executable(user main.c)
target_link_libraries(user api)
END
    PREFIX=$PWD/small configure_and_build
    succeeds build/user

    local flags
    read -ra flags < <(PKG_CONFIG_PATH=small/lib/pkgconfig pkg-config --cflags --libs gpupack)
    succeeds cc -include gpupack.h -o plain main.c small/lib/libapi.a "${flags[@]}"
    succeeds ./plain
}

@test "each tool has a man page that groff reads without complaint" {
    require_command man
    succeeds cmake --install "$BUILD" --prefix "$PWD/p" --component tools
    local tool
    for tool in p/bin/*; do
        run --separate-stderr man --warnings -M p/share/man "${tool##*/}"
        assert_success
        assert_line --regexp "^ +${tool##*/} +- +[A-Z]"
        assert_equal "${stderr-}" ""
    done
}

# complete_words WORD...: the completions of the last word, in $output.
complete_words() {
    cp "$ROOT/packaging/completion.bash" "$1"
    # shellcheck disable=SC2016
    PATH=$PREFIX/bin:$PATH succeeds bash -c 'source "./$1"; COMP_CWORD=$(($# - 1))
        read -ra rule < <(complete -p "$1"); "${rule[-2]}" "$1" "${!#}"; echo "${COMPREPLY[*]}"' - "$@"
}

@test "the shell completes commands and options, and leaves the rest to files" {
    complete_words gpu-inspect ''
    assert_output "check diff explain report show time"
    complete_words gpu-pack e
    assert_output "embed extract"
    complete_words gpu-ir-gen --dep
    assert_output "--depfile --depfile-target"
    complete_words gpu-inspect report b
    assert_output ""
}
