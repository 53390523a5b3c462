#!/usr/bin/env bats
# MLIR, ready-made PTX and cubins, block sizes, overrides and libNVVM.

load helpers/stages
load helpers/cmake

PTX=$ROOT/tests/gpu/foreign/by_hand.ptx

# pack_project PROPERTY VALUE SOURCE...: a pack for sm_90, which has that setting.
pack_project() {
    project NONE <<<"add_gpu_pack(p KERNELS ${*:3} ARCHITECTURES 90)
                     set_target_properties(p PROPERTIES $1 \"$2\")"
}

ninja_prelude() {
    printf '%s\n' "gpu_stages = $PREFIX" "cuda = $CUDA" 'clang = clang-22' 'builddir = .' \
        "include $ROOT/ninja/gpu-stages.ninja"
}

@test "MLIR: a gpu.module becomes a kernel with a launcher, and an edit rebuilds it" {
    sed '1s/^/\xEF\xBB\xBF/; s/$/\r/' "$ROOT/tests/gpu/foreign/reverse.mlir" >reverse.mlir
    project C <<<'add_gpu_library(k STATIC KERNELS reverse.mlir ARCHITECTURES 90)'
    configure
    build --target all k.stages
    grep -q k_launch_reverse build/k.gpu/include/k_kernels.h
    assert_up_to_date
    sed -i 's/constant 31/constant 15/' reverse.mlir
    build
    assert_output --partial 'Assembling reverse.mlir'
}

@test "MLIR: launches are outlined without their host code, and keep apart" {
    launch='gpu.launch blocks(%a, %b, %c) in (%d = %one, %e = %one, %f = %one)
                       threads(%g, %h, %i) in (%j = %one, %k = %one, %l = %one) {
              %x = memref.load %data[%g] : memref<8xf32>
              %y = math.tanh %x : f32
              memref.store %y, %data[%g] : memref<8xf32>
              gpu.terminator }'
    write k.mlir 'func.func @main(%data: memref<8xf32>) {' '%one = arith.constant 1 : index' \
        "$launch" "$launch" "$launch" 'return }'
    to_cubin k.mlir -lineinfo
    succeeds gpu-pack create -o k.gpupack --source k.mlir sm_90=out.cubin
    succeeds gpu-pack list k.gpupack
    assert_line --regexp '^  kernel main_kernel at k.mlir:[0-9]+$'
    assert_line --regexp '^  kernel main_kernel_0::main_kernel at '
    assert_line --regexp '^  kernel main_kernel_1::main_kernel at '
}

@test "MLIR: maths follows the flags, whatever toolkit the environment names" {
    write k.mlir 'gpu.module @m { gpu.func @k(%m: memref<f32>) kernel {' \
        '%x = memref.load %m[] : memref<f32>' '%y = math.sqrt %x : f32' \
        'memref.store %y, %m[] : memref<f32>' 'gpu.return } }'
    CUDA_HOME=$CUDA to_ptx k.mlir
    assert grep -qF sqrt.rn.f32 out.ptx
    CUDA_ROOT=$PWD/gone to_ptx k.mlir --use_fast_math
    assert grep -qF sqrt.approx.ftz.f32 out.ptx
}

@test "MLIR: a file of llvm.func is all device code" {
    write k.mlir 'llvm.func @k(%p: !llvm.ptr) attributes {nvvm.kernel} {' \
        '%t = nvvm.read.ptx.sreg.tid.x : i32' 'llvm.store %t, %p : i32, !llvm.ptr' 'llvm.return }'
    to_ptx k.mlir
    output=$(<out.ptx)
    assert_output --regexp '\.entry k\(.*%tid\.x'
    grep -q mlir-translate out.d
}

@test "MLIR: a mistake, or a dialect that is not lowered, is told with its line" {
    write k.mlir 'gpu.module @m {' 'gpu.func @k() kernel { gpu.retrun } }'
    fails gpu-ir-gen --arch 90 -o k.bc k.mlir
    assert_line --regexp '^k.mlir:2:[0-9]+: error: '
    assert_line --partial 'gpu-ir-gen: error: k.mlir: mlir-opt exited with status 1. Write it in'
    write k.mlir 'func.func @k(%m: memref<4xf32>, %x: f32) {' 'linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)' 'return }'
    fails gpu-ir-gen --arch 90 -o k.bc k.mlir
    assert_line --regexp '^k.mlir:[12]:[0-9]+: error: '
}

@test "PTX of a version that ptxas does not know yet is given ptxas's" {
    sed 's/^.version 5.0/.version 15.4/' "$PTX" >k.ptx
    back_end ptx k.ptx out.ptx
    back_end cubin out.ptx out.cubin
    back_end ptx "$PTX" out.ptx
    cmp "$PTX" out.ptx
}

@test "PTX that is older than the architecture still assembles" {
    back_end cubin "$PTX" out.cubin
}

@test "a block size becomes a kernel's bounds, index ranges and pack entry" {
    write k.cu '__device__ int row() { return threadIdx.y * blockDim.x + threadIdx.z; }' \
        'template <int N> __global__ void tile(int *p) { *p = row() < 4000 ? blockDim.x * blockDim.y : N; }' \
        'template __global__ void tile<1>(int *);' '__global__ void __launch_bounds__(512) other() {}'
    cp "$PTX" .
    pack_project GPU_BLOCK_SIZE '64;tile=32x5' k.cu by_hand.ptx
    configure_and_build
    assert_stores 160 build/p.gpu/sm_90/k.cu.ptx
    run ! grep -E '%n?tid' build/p.gpu/sm_90/k.cu.ptx
    assert_equal "$(gpu-pack list build/p.gpupack | grep -oP 'kernel \K\w+|sm_90: p.*\Kblock \w+' | xargs)" \
        'tile block 32x5x1 other block 64x1x1 by_hand block 64x1x1'
    assert_up_to_date
    sed -i 's/32x5/32x4/' CMakeLists.txt
    build
    refute_output --partial Parsing
    assert_stores 128 build/p.gpu/sm_90/k.cu.ptx
}

@test "a block size for no kernel of the target fails the build" {
    kernel first.c
    kernel second.c
    pack_project GPU_BLOCK_SIZE 'first=32;secnod=64' first.c second.c
    configure
    fails ninja -C build
    assert_output --partial 'a block size is given for secnod, but there is no such kernel. Did you mean second?'
}

@test "a block size's name is checked in a source that is built alone" {
    kernel first.cu
    local compile=(gpu-nvcc nvcc -arch=sm_90 -ptx first.cu -o k.ptx)
    fails "${compile[@]}" --block-size frist=64
    assert_output --partial 'is given for frist, but there is no such kernel. Did you mean first?'
    succeeds "${compile[@]}" --block-size other=64
    assert_output --regexp 'warning: .* is given for other, .* add --shared-block-sizes\.$'
    succeeds "${compile[@]}" --block-size frist=64 --shared-block-sizes
    assert_output ''
    fails gpu-ptx-gen --stage ptx --arch 90 --block-size by_hnad=64 -o k.ptx "$PTX"
    assert_output --partial 'Did you mean by_hand?'
}

@test "the Ninja rule for block sizes checks their names over several sources" {
    write build.ninja "$(ninja_prelude)" 'build checked: gpu_blocks link.rsp | gpu_blocks' \
        '  images = compute_90=a.ptx compute_90=b.ptx'
    sed s/by_hand/other/g "$PTX" >other.ptx
    write link.rsp '--shared-block-sizes --block-size=by_hand=64 --block-size=other=32'
    back_end ptx "$PTX" a.ptx @link.rsp
    back_end ptx other.ptx b.ptx @link.rsp
    succeeds ninja checked
    let_the_clock_tick
    echo --block-size=third=64 >>link.rsp
    fails ninja checked
    assert_output --partial 'a block size is given for third, but there is no such kernel.'
}

@test "a block size that is none, or that a kernel cannot take, is refused" {
    write k.ll 'define ptx_kernel void @most() "nvvm.maxntid"="64" { ret void }' \
        'define ptx_kernel void @exact() "nvvm.reqntid"="64" { ret void }'
    for size in 0 8x 1x2x3x4 most= 33x32 1x1x65; do
        misused gpu-ir-link --arch 90 --block-size "$size" -o k.bc k.ll
        assert_output --partial "'$size'"
    done
    fails gpu-ir-link --arch 90 --block-size most=128 -o k.bc k.ll
    assert_output --partial 'k.ll: most allows 64 threads in a block, but is given the block size 128x1x1'
    fails gpu-ir-link --arch 90 --block-size 32 -o k.bc k.ll
    assert_output --partial 'k.ll: exact is written for blocks of 64x1x1'
    back_end cubin "$PTX" k.cubin
    fails gpu-pack blocks --block-size 64 -o stamp sm_90=k.cubin
    assert_output --partial 'k.cubin: by_hand was compiled elsewhere'
}

@test "an override stands for its stage, loudly, until it is removed" {
    kernel k.c 4001
    pack_project GPU_OVERRIDES edits k.c
    configure_and_build
    cp build/p.gpupack first.gpupack
    mkdir -p edits/sm_90
    for stage in codegen linked optimized; do
        llvm-dis-22 build/p.gpu/sm_90/k.c.$stage.bc -o - | sed s/4001/4002/ >$stage.ll
    done
    sed s/4001/4002/ build/p.gpu/sm_90/k.c.ptx >ptx
    for edit in {codegen,linked,optimized}.ll ptx; do
        cp "$edit" "edits/sm_90/k.c.$edit"
        build
        assert_stores 4002 build/p.gpu/sm_90/k.c.ptx
        build
        assert_output --partial "OVERRIDE IN FORCE: p is built from $PWD/edits/sm_90/k.c.$edit"
        rm edits/sm_90/*
    done
    build
    refute_output --partial OVERRID
    cmp first.gpupack build/p.gpupack
    assert_up_to_date
}

@test "the Ninja rule for an override checks its file, and says that it is in force" {
    write k.ll 'define ptx_kernel void @k() { ret void }'
    write build.ninja "$(ninja_prelude)" \
        'build k.linked.bc: gpu_override empty.rsp k.ll | gpu_override' '  arch = 90'
    touch empty.rsp
    succeeds ninja k.linked.bc
    assert_output --partial 'OVERRIDE IN FORCE: k.ll'
    disassemble k.linked.bc
    assert_output --partial 'ptx_kernel void @k'
}

@test "an override with a wrong name, or with a mistake, is told" {
    kernel k.c
    write edits/sm_90/k.ptx ''
    write edits/sm_90/k.c.linked.ll 'define nonsense'
    pack_project GPU_OVERRIDES edits k.c
    configure
    output=$(tr -s ' \n' ' ' <<<"$output")
    assert_output --partial 'edits/sm_90/k.ptx overrides nothing'
    fails ninja -C build
    assert_output --partial 'k.c.linked.ll:1:'
}

@test "gpu-nvcc takes overrides, and its depfile watches their folder" {
    kernel k.cu 4001
    mkdir edits
    compile=(gpu-nvcc --overrides edits nvcc -arch=sm_90 -ptx -MD -MF k.d k.cu -o k.ptx)
    succeeds "${compile[@]}"
    grep -q 'edits' k.d
    write edits/sm_90/k.cu.ptx "$(sed s/4001/4002/ k.ptx)"
    succeeds "${compile[@]}"
    assert_output --partial 'OVERRIDE IN FORCE: edits/sm_90/k.cu.ptx'
    assert_stores 4002 k.ptx
    write edits/sm_90/k.cu.ptx nonsense
    fails "${compile[@]}"
    refute_output --partial 'using nvcc'
}

@test "gpu-nvcc keeps the tools' own settings from nvcc" {
    kernel k.cu 4001 'int main() {}'
    succeeds gpu-nvcc --block-size=k=64 nvcc --backend llvm -arch=sm_90 k.cu -o k
    grep -q '^.reqntid 64, 1, 1' k.gpu/sm_90/k.cu.ptx
    succeeds gpu-nvcc --tuning k.tuning nvcc --version
}

require_new_toolkit() {
    nvcc --list-gpu-arch | grep -q compute_100 || skip "needs CUDA 12.8 or later"
}

@test "GPU_BACKEND nvvm has libNVVM write the PTX, with the kernel's body and bounds" {
    require_new_toolkit
    write k.cu '__global__ void __launch_bounds__(128) k(float *p, int n) {' \
        'float own[8]; for (int i = 0; i < n; i++) own[i & 7] = p[i];' \
        '__syncthreads(); p[threadIdx.x] = sinf(own[n & 7]) + __syncthreads_count(n); }'
    project NONE <<<'add_gpu_pack(p KERNELS k.cu ARCHITECTURES 100)'
    configure_and_build -DGPU_STAGES_BACKEND=nvvm
    output=$(<build/p.gpu/sm_100/k.cu.ptx)
    assert_output --regexp 'NVIDIA NVVM Compiler.*\.maxntid 128.*bar\.sync.*bar\.red.*st\.global'
    assert_up_to_date
}

@test "libNVVM is refused with the reason where it cannot serve" {
    write k.ll 'define ptx_kernel void @k() { ret void }'
    fails gpu-ptx-gen --stage ptx --backend nvvm --arch 90 -o k.ptx k.ll
    assert_output --partial "k.ll: for sm_90 libNVVM reads only LLVM 7's IR"
    misused gpu-ptx-gen --stage ptx --backend gcc --arch 90 -o k.ptx k.ll
}

@test "a body that libNVVM drops is noticed" {
    require_new_toolkit
    # It takes this store for undefined, and says nothing.
    write k.ll 'define ptx_kernel void @k(ptr %p) { store i32 1, ptr %p unreachable }'
    fails gpu-ptx-gen --stage ptx --backend nvvm --arch 100 -o k.ptx k.ll
    assert_output --partial 'k.ll: libNVVM dropped the body of k without a word'
}
