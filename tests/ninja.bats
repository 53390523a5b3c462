#!/usr/bin/env bats
# The rules for a hand-written build.ninja, and their template.

load helpers/common
load helpers/cmake

setup_file() {
    enter_sandbox
    mkdir hand
    cp "$ROOT"/templates/ninja/* hand
    sed -i -e "s|^gpu_stages = .*|gpu_stages = $PREFIX|" -e "s|^cuda = .*|cuda = $CUDA|" \
        -e "s|^clang = .*|clang = $(command -v clang-22)|" hand/build.ninja
    kernel hand/fill.c 9
    write hand/main.c '#include "fill_kernels.h"' \
        'int main(void) { GpuPack *pack; return fill_kernels_open(&pack); }'
    cat >>hand/build.ninja <<'END'
dump = build/fill.gpu/sm_90/fill.c
build $dump.codegen.bc: gpu_codegen $rsp.device.rsp fill.c | gpu_codegen
  id =
build $dump.linked.bc: gpu_link $rsp.link.rsp $dump.codegen.bc | gpu_link
build $dump.optimized.bc: gpu_optimize $rsp.optimize.rsp $dump.linked.bc | gpu_optimize
build $dump.ptx: gpu_ptx $rsp.ptx.rsp $dump.optimized.bc | gpu_ptx
build build/fill.c.part: gpu_pack | $dump.ptx gpu_pack
  images = --source fill.c compute_90=$dump.ptx
build build/fill.gpupack: gpu_pack_merge build/fill.c.part | gpu_pack_merge
name = fill
build build/fill_kernels.o: gpu_pack_object build/fill.gpupack | gpu_pack_object
build build/fill.c.interface: gpu_interface $rsp.device.rsp fill.c | gpu_interface
build build/fill_kernels.h: gpu_pack_header | build/fill.c.interface gpu_pack_header
  interfaces = --source fill.c build/fill.c.interface
END
    succeeds ninja -C hand -j 1 build/squares build/fill_kernels.{o,h}
}

setup() {
    enter_shared_project
}

@test "the template's program checks itself, or says that there is no GPU" {
    assert_runs hand/build/squares
}

@test "the rules give the same bytes as CMake" {
    cp hand/{squares.cu,fill.c,main.c} .
    project C <<'END'
add_gpu_executable(squares squares.cu ARCHITECTURES 90)
add_gpu_executable(fill main.c KERNELS fill.c ARCHITECTURES 90-virtual)
END
    configure_and_build
    local file
    for file in sm_90/squares.cu.{codegen.bc,linked.bc,optimized.bc,ptx,cubin} objects/squares.cu.o; do
        succeeds cmp {hand/,}"build/squares.gpu/$file"
    done
    succeeds cmp hand/build/fill_kernels.o build/fill.gpu/objects/fill_kernels.o
    succeeds cmp hand/build/fill_kernels.h build/fill.gpu/include/fill_kernels.h
}

@test "a pack may have more sources than fit on a command line" {
    cp hand/build.ninja hand/large.ninja
    # shellcheck disable=SC2016
    printf '%s\n' 'build build/large.gpupack: gpu_pack | $dump.ptx gpu_pack' \
        "  images =$(printf ' --source %d.c compute_90=$dump.ptx' {1..3000})" >>hand/large.ninja
    succeeds ninja -C hand -f large.ninja build/large.gpupack
    assert_equal "$(gpu-pack list hand/build/large.gpupack | grep -c ^source)" 3000
}

@test "each half of the template is told the other's flags" {
    succeeds ninja -C hand -t commands
    assert_line --regexp 'device.rsp .* --other-half [^ ]*host.rsp --arch'
    assert_line --regexp 'host.rsp .* --other-half [^ ]*device.rsp --stage host'
}

@test "a comment edit only parses, and then there is nothing to do" {
    echo '// A remark.' >>hand/squares.cu
    succeeds ninja -C hand -j 1
    assert_equal "$(grep -c '^\[' <<<"$output") $(grep -c '\] Parsing' <<<"$output")" "3 2"
    succeeds ninja -C hand
    assert_output --regexp '^(ninja: Entering[^[]*)?\[1/[0-9]+] Checking the toolchain and the sources$'
}

@test "a flag for ptxas reruns nothing before ptxas" {
    sed -i 's/^flags = .*/& -Xptxas=-O0/' hand/build.ninja
    succeeds ninja -C hand -j 1
    assert_line --partial Assembling
    refute_output --regexp 'Parsing|Optimising|Lowering'
}
