#!/usr/bin/env bats
# Changes that Ninja and Make would miss, since they go by dates alone.

# Generated scripts expand what is in single quotes.
# shellcheck disable=SC2016

load helpers/common
load helpers/project

setup_file() {
    enter_sandbox
    build_both_versions
}

setup() {
    enter_shared_project
    rm -rf include/first kernels/*.h
    touch include/second
    write "$HEADER" "$(version_text 107)"
    build
}

@test "a date in the future hides no later edit" {
    touch -d tomorrow "$HEADER"
    build
    write_version 207
    build
    assert_version 207
    assert_up_to_date
}

# As package managers, rsync and mv leave it.
replace_with_date() { cat >"$1.new" && touch "${@:2}" "$1.new" && mv "$1.new" "$1"; }

@test "a file from a machine whose clock is behind" {
    version_text 207 | replace_with_date "$HEADER" -d yesterday
    build
    assert_line --partial "$HEADER has changed, but has an old date"
    assert_version 207
    assert_up_to_date
    version_text 107 | replace_with_date "$HEADER" -r "$HEADER"
    build
    assert_version 107
}

@test "a folder dated in the future hides no such file" {
    touch -d tomorrow include/second
    build
    version_text 207 | replace_with_date "$HEADER" -d yesterday
    build
    assert_version 207
}

@test "a file overwritten with its mtime kept is detected by the next build" {
    build
    version_text 207 >../new.h && touch -r "$HEADER" ../new.h && cp -p ../new.h "$HEADER"
    build
    assert_version 207
    assert_up_to_date
}

@test "a new header hides a generated one, and a newly generated one hides another" {
    mkdir -p "$BATS_TEST_TMPDIR/project" && cd "$BATS_TEST_TMPDIR/project"
    kernel fill.c 'SIZE + STEP' '#include <options/size.h>' '#include <step.h>'
    write step/step.h '#define STEP 100'
    project NONE <<'END'
file(CONFIGURE OUTPUT generated/options/size.h CONTENT "#define SIZE 1")
if(OTHER_STEP)
  file(CONFIGURE OUTPUT generated/step.h CONTENT "#define STEP 200")
endif()
add_gpu_pack(pack KERNELS fill.c ARCHITECTURES 90-virtual)
target_include_directories(pack PRIVATE local ${CMAKE_BINARY_DIR}/generated step)
END
    configure_and_build
    write local/options/size.h '#define SIZE 2'
    build
    assert_stores 102 build/pack.gpu/sm_90/fill.c.ptx
    let_the_clock_tick
    configure_and_build -DOTHER_STEP=ON
    assert_stores 202 build/pack.gpu/sm_90/fill.c.ptx
    assert_up_to_date
}

@test "an include folder outside the project is a link, and comes to lead to older headers" {
    mkdir -p "$BATS_TEST_TMPDIR/project" && cd "$BATS_TEST_TMPDIR/project"
    write ../library/1/value.h '#define VALUE 31'
    write ../library/2/value.h '#define VALUE 32'
    ln -s 1 ../library/current
    kernel fill.c VALUE '#include <value.h>'
    project NONE <<<'add_gpu_pack(pack KERNELS fill.c ARCHITECTURES 90-virtual)
        target_include_directories(pack PRIVATE ../library/current)'
    configure_and_build
    ln -sfn 2 ../library/current
    build
    assert_stores 32 build/pack.gpu/sm_90/fill.c.ptx
    assert_up_to_date
}

@test "a new header that hides another is noticed, and so is its removal" {
    write include/first/value.h "$(version_text 207)"
    write include/first/common.cuh "$(cat include/second/common.cuh)"
    build
    assert_line --regexp "include/first/.* is new, and may hide .*include/second/"
    assert_version 207
    rm -r include/first
    build
    assert_version 107
    write kernels/value.h '#error beside the source'
    fails ninja -C build
    assert_output --partial "beside the source"
}

@test "a new header that hides one of the system's is noticed" {
    write include/first/gpu_kernel.h '#error hidden'
    fails ninja -C build
    assert_output --partial "error: hidden"
}

@test "a new header that __has_include asks for is noticed" {
    write "$HEADER" '#if __has_include("later.h")' '#error it is there' '#endif' "$(version_text 107)"
    build
    write include/first/later.h ''
    fails ninja -C build
    assert_output --partial "error: it is there"
}

@test "other new files, and an editor's way of saving, rerun no other step" {
    write kernels/unrelated.h '#error unused'
    sed -i '' kernels/a.c
    build
    assert_equal "$(grep -o 'Parsing [^ ]*' <<<"$output")" "Parsing kernels/a.c"
    assert_up_to_date
}

# A project of its own, on a toolkit whose parts are files of the test's.
build_on_own_toolkit() {
    mkdir -p "$BATS_TEST_TMPDIR/project" && cd "$BATS_TEST_TMPDIR" || return
    copy_toolkit cuda && rm -r cuda/{bin/ptxas,nvvm}
    write_script cuda/bin/ptxas "exec '$CUDA/bin/ptxas' -O3 \"\$@\""
    mkdir -p cuda/nvvm/libdevice && libdevice 11 >cuda/nvvm/libdevice/libdevice.10.bc
    cd project || return
    kernel fill.c '__nv_abs(*out)' 'int __nv_abs(int x);'
    project <<<'add_gpu_pack(pack KERNELS fill.c ARCHITECTURES 90)'
    configure_and_build -DCUDAToolkit_ROOT="$BATS_TEST_TMPDIR/cuda"
    assert_stores 11 build/pack.gpu/sm_90/fill.c.ptx
}

libdevice() { llvm-as-22 <<<"define i32 @__nv_abs(i32 %x) { ret i32 $1 }"; }

@test "a toolkit replaced in place by files of an older or the same date" {
    local file=../cuda/nvvm/libdevice/libdevice.10.bc cubin=build/pack.gpu/sm_90/fill.c.cubin
    build_on_own_toolkit
    libdevice 12 | replace_with_date $file -d 2001-01-01
    build
    assert_stores 12 build/pack.gpu/sm_90/fill.c.ptx
    cp $cubin ../before.cubin
    sed s/-O3/-O0/ ../cuda/bin/ptxas | replace_with_date ../cuda/bin/ptxas -r ../cuda/bin/ptxas
    chmod +x ../cuda/bin/ptxas
    build
    exits 1 cmp -s $cubin ../before.cubin
    assert_up_to_date
}

@test "a toolkit's file overwritten with its mtime kept is detected by the next build" {
    local file=../cuda/nvvm/libdevice/libdevice.10.bc
    build_on_own_toolkit
    libdevice 12 >../new.bc && touch -r $file ../new.bc && cp -p ../new.bc $file
    build
    assert_stores 12 build/pack.gpu/sm_90/fill.c.ptx
}

@test "Make notices a replaced toolkit and a hiding header too" {
    require_command make
    GENERATOR="Unix Makefiles" build_on_own_toolkit
    libdevice 12 | replace_with_date ../cuda/nvvm/libdevice/libdevice.10.bc -d 2001-01-01
    build
    assert_stores 12 build/pack.gpu/sm_90/fill.c.ptx
    build
    refute_output --partial Parsing
    kernel ../fill.c 13 && replace_with_date fill.c -d yesterday <../fill.c
    build
    assert_stores 13 build/pack.gpu/sm_90/fill.c.ptx
}

@test "so do the rules for a hand-written build.ninja" {
    cd "$BATS_TEST_TMPDIR"
    kernel fill.c VALUE '#include "value.h"'
    write include/value.h '#define VALUE 21'
    write build.ninja "gpu_stages = $PREFIX" "cuda = $CUDA" "clang = $(command -v clang-22)" \
        'builddir = build' 'include $gpu_stages/share/gpu-stages/ninja/gpu-stages.ninja' \
        'arch = 90' 'architectures = 90' 'stem = build/flags' 'flags = -Iinclude' \
        'build $stem.device.rsp: gpu_options | gpu_options' \
        'build build/fill.bc: gpu_codegen $stem.device.rsp fill.c | gpu_codegen'
    succeeds ninja
    let_the_clock_tick
    write value.h '#define VALUE 22'
    succeeds ninja
    succeeds llvm-dis-22 build/fill.bc -o -
    assert_output --partial "store i32 22"
    succeeds ninja
    assert_output --regexp '^\[1/[0-9]+] Checking the toolchain and the sources$'
    write other.h '#define VALUE 23' && touch -r value.h other.h && cp -p other.h value.h
    succeeds ninja
    succeeds llvm-dis-22 build/fill.bc -o -
    assert_output --partial "store i32 23"
}
