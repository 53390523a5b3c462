#!/usr/bin/env bats
# A change reruns the stages that it reaches, and no others.

load helpers/common
load helpers/cmake

write_sources() {
    write main.cu '#include "value.h"' '__global__ void plain(int *out) { *out = 11; }' \
        'int main() { return VALUE; }'
    write value.h '#define VALUE 0'
    write hopper.h '#define EXTRA 5'
    kernel fill.c 'helper() + EXTRA' '#if __CUDA_ARCH__ == 900' '#include "hopper.h"' '#else' \
        '#define EXTRA 4' '#endif' 'int helper(void);'
    write helper.c 'int helper(void) { return 100; }'
}

setup_file() {
    enter_sandbox
    local tool
    for tool in gpu-ir-gen gpu-ir-link gpu-ptx-gen gpu-pack; do wrap tools/$tool "$PREFIX/bin/$tool"; done
    wrap tools/clang "$(command -v clang-22)"
    wrap tools/ptxas "$CUDA/bin/ptxas"
    copy_toolkit tools && rm tools/bin/fatbinary
    wrap tools/bin/fatbinary "$CUDA/bin/fatbinary"
    cp "$CUDA/nvvm/libdevice/libdevice.10.bc" tools/libdevice.bc
    write_sources
    project CXX <<'END'
foreach(tool gpu-ir-gen gpu-ir-link gpu-ptx-gen gpu-pack)
  set(wrapper ${CMAKE_SOURCE_DIR}/tools/${tool})
  set_target_properties(GpuStages::${tool} PROPERTIES IMPORTED_LOCATION_NOCONFIG ${wrapper})
endforeach()
add_gpu_executable(app main.cu ARCHITECTURES 90)
set_target_properties(app PROPERTIES GPU_OPTIONS "${APP_OPTIONS}")
add_gpu_bitcode_library(helpers helper.c)
add_gpu_pack(pack KERNELS fill.c ARCHITECTURES 80 90 BITCODE_LIBRARIES helpers)
END
    configure -DGPU_STAGES_CLANG="$PWD/tools/clang" -DGPU_STAGES_PTXAS="$PWD/tools/ptxas" \
        -DCUDAToolkit_ROOT="$PWD/tools" -DGPU_STAGES_LIBDEVICE="$PWD/tools/libdevice.bc"
    build
}

setup() {
    enter_shared_project
    write_sources
    build
}

teardown() {
    grep -q '^APP_OPTIONS.*=.' build/CMakeCache.txt || return 0
    configure -DAPP_OPTIONS=
}

# assert_reruns TARGET STEP...: the stages that building the target runs, in any order.
assert_reruns() {
    build --target "$1"
    assert_equal "$(sed -nE 's/^\[[0-9/]+\] (.* \(.*)/\1/p' <<<"$output" | sort)" \
        "$(printf '%s\n' "${@:2}" | sort)"
    assert_up_to_date --target "$1"
}

DEVICE="main.cu (app, sm_90)"
HOST="main.cu (app, host half)"
FINISH=("Packing main.cu (app)" "Embedding main.cu (app)")

@test "a second build has nothing to do, also after configuring again" {
    assert_up_to_date
    configure
    assert_up_to_date
}

@test "a comment edit stops at .codegen.bc" {
    sed -i '1i // A remark.' main.cu
    assert_reruns app "Parsing $DEVICE" "Parsing $HOST"
}

@test "a kernel edit does not compile the host half again" {
    sed -i 's/11/12/' main.cu
    assert_reruns app {Parsing,Linking,Optimising,Lowering,Assembling}" $DEVICE" "Parsing $HOST" \
        "${FINISH[@]}"
    assert_stores 12 build/app.gpu/sm_90/main.cu.ptx
}

@test "a host edit goes no further than .codegen.bc on the device" {
    write value.h '#define VALUE 42'
    assert_reruns app "Parsing $DEVICE" {Parsing,Compiling}" $HOST" "Embedding main.cu (app)"
    exits 42 build/app
}

@test "a header that one architecture includes rebuilds only that one" {
    write hopper.h '#define EXTRA 6'
    assert_reruns pack {Parsing,Linking,Optimising,Lowering,Assembling}" fill.c (pack, sm_90)" \
        "Packing fill.c (pack)"
    assert_stores 106 build/pack.gpu/sm_90/fill.c.ptx
}

@test "a changed bitcode library rebuilds its users from the link" {
    sed -i 's/100/200/' helper.c
    assert_reruns pack "Parsing helper.c (helpers, sm_"{80,90}")" \
        {Linking,Optimising,Lowering,Assembling}" fill.c (pack, sm_"{80,90}")" "Packing fill.c (pack)"
    assert_stores 204 build/pack.gpu/sm_80/fill.c.ptx
}

@test "a flag for ptxas reruns nothing before ptxas" {
    configure -DAPP_OPTIONS=-Xptxas=-O0
    assert_reruns app "Assembling $DEVICE" "${FINISH[@]}"
}

@test "a flag for the host compiler reruns no device stage" {
    configure -DAPP_OPTIONS=-Xcompiler=-ffunction-sections
    assert_reruns app {Parsing,Compiling}" $HOST" "Embedding main.cu (app)"
}

@test "a numerics flag does not parse again" {
    configure -DAPP_OPTIONS=--prec-div=false
    build --target app
    assert_line --partial "Linking $DEVICE"
    refute_output --partial Parsing
}

@test "an unused definition stops at .codegen.bc" {
    configure -DAPP_OPTIONS=-DUNUSED
    assert_reruns app "Parsing $DEVICE" {Parsing,Compiling}" $HOST"
}

@test "a changed clang reruns the steps that call it" {
    touch tools/clang
    assert_reruns app "Parsing $DEVICE" {Parsing,Compiling}" $HOST"
}

@test "a changed libdevice reruns the link" {
    touch tools/libdevice.bc
    assert_reruns app "Linking $DEVICE"
}

@test "a changed ptxas reruns the assembly" {
    touch tools/ptxas
    assert_reruns app "Assembling $DEVICE"
}

@test "a changed fatbinary reruns the packing" {
    touch tools/bin/fatbinary
    assert_reruns app "Packing main.cu (app)"
}

@test "a changed tool reruns its own steps" {
    touch tools/gpu-ir-gen
    assert_reruns app "Parsing $DEVICE" {Parsing,Compiling}" $HOST"
    touch tools/gpu-ir-link
    assert_reruns app "Linking $DEVICE"
    touch tools/gpu-ptx-gen
    assert_reruns app {Optimising,Lowering,Assembling}" $DEVICE"
    touch tools/gpu-pack
    assert_reruns app "${FINISH[@]}"
}

@test "a deleted output comes back the same, and nothing earlier reruns" {
    local file
    for file in sm_90/main.cu.{linked.bc,optimized.bc,ptx,cubin} objects/main.cu.o; do
        mv "build/app.gpu/$file" kept
        build
        refute_output --partial Parsing
        succeeds cmp kept "build/app.gpu/$file"
    done
    mv build/app.gpu/sm_90/main.cu.codegen.bc kept
    build
    succeeds cmp kept build/app.gpu/sm_90/main.cu.codegen.bc
}

@test "a deleted folder of dumps comes back" {
    rm -r build/pack.gpu build/helpers.gpu
    build
    assert_stores 105 build/pack.gpu/sm_90/fill.c.ptx
    assert_up_to_date
}

@test "a failed step leaves no output, and fails again" {
    echo 'nonsense' >>fill.c
    fails ninja -C build -k 0 pack
    assert [ ! -e build/pack.gpu/sm_90/fill.c.codegen.bc ]
    fails ninja -C build pack
    assert_output --partial nonsense
}

@test "a header that is no longer included may be deleted" {
    kernel fill.c 7
    rm hopper.h
    build
    assert_stores 7 build/pack.gpu/sm_90/fill.c.ptx
}

@test "no step of a kernel edit runs CMake" {
    sed -i 's/11/13/' main.cu
    build --verbose --target app
    assert_line --partial "gpu-ir-gen"
    refute_output --partial "$(command -v cmake)"
}
