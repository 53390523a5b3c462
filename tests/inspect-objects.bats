#!/usr/bin/env bats
# gpu-inspect check holds the objects to the baseline, whatever wrote them, and relocatable code too.

# Bats's run sets $output.
# shellcheck disable=SC2154

load helpers/common
load helpers/inspect
load helpers/cmake

assert_check_passes() { succeeds gpu-inspect check --baseline base "$@"; }
assert_check_fails() { fails gpu-inspect check --baseline base "$@"; }
add_rules() { printf '%s\n' "$@" >>base; }

# compile_object NAME FLAG...: compiles NAME.cu to out/NAME.o.
compile_object() {
    mkdir -p out
    GPU_STAGES_STRICT=1 succeeds gpu-nvcc nvcc -c "$1.cu" -o "out/$1.o" "${@:2}"
}

write_scale() { write scale.cu '__global__ void scale(float *p) { *p *= FACTOR; }'; }

@test "an object that replaced the one beside the dumps is checked by its own code" {
    write_scale
    for flags in "-arch=sm_90" "-arch=sm_90a -Xfatbin=-compress-all" "-arch=sm_80 -rdc=true"; do
        read -ra flags <<<"$flags"
        compile_object scale "${flags[@]}" -DFACTOR=0.3
        mv out/scale.o double.o
        compile_object scale "${flags[@]}" -DFACTOR=0.3f
        assert_check_passes --update out
        refute_output --partial stale
        cp double.o out/scale.o
        for path in out out/scale.o.gpu out/scale.o; do
            assert_check_fails $path
            assert_line "  double_instructions 0 -> 1"
            assert_line "The dumps of out/scale.o are stale or absent, so its own code was checked."
        done
        rm -r out
    done
}

@test "an object without dumps has the entries that its dumps would have" {
    write_scale
    compile_object scale -DFACTOR=2 -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=compute_90
    assert_check_passes --update out
    refute_output --partial stale
    rm -r out/scale.o.gpu
    TMPDIR=$PWD/out assert_check_passes out
    assert_line --partial "2 kernels checked"
    assert_equal "$(ls out)" scale.o
    add_rules "forbid ld.local"
    assert_check_fails out
    assert_output --partial "has no PTX for line"
}

@test "nvcc's object is checked, with LZ4 compression too, but not its device link" {
    write_scale
    mkdir out
    mode=$(nvcc --help | grep -o -m 1 -e --compress-mode || true)
    nvcc -arch=sm_90 -dc -DFACTOR=0.3 -Xfatbin=-compress-all ${mode:+"$mode=speed"} scale.cu -o out/a.o
    nvcc -arch=sm_90 -dlink out/a.o -o out/link.o
    write base "gpu-inspect baseline 1" "require mul.f64" "budget double_instructions 0"
    assert_check_fails --update out
    assert_line "  double_instructions 1 is over its budget of 0"
    assert_line --partial "1 kernel checked against base, 1 failure."
    grep -qx 'kernel scale scale.cu sm_90' base
}

@test "dumps fail the check when their output is gone, damaged, or another cubin" {
    write_scale
    compile_object scale -arch=sm_90 -DFACTOR=2
    assert_check_passes --update out
    truncate -s -200 out/scale.o
    assert_check_fails out
    rm out/scale.o
    assert_check_fails out
    assert_output --partial "out/scale.o does not exist"
    compile first scale.cu -DFACTOR=2
    compile second scale.cu -DFACTOR=3
    cp second first
    assert_check_fails first.gpu
    assert_output --partial "scale.cu.cubin is stale: $PWD/first holds other code"
}

@test "the placeholders of a source that fell back stand for absent bitcode" {
    assemble 90 "$FIXTURES/mix.ptx" mix.gpu
    for stage in codegen linked optimized; do
        write mix.gpu/sm_90/mix.ptx.$stage.bc "GPU Stages fallback: nvcc built this source"
    done
    assert_check_passes --update mix.gpu
    assert_line --partial "2 kernels checked"
    succeeds gpu-inspect explain mix.gpu
    rm mix.gpu/sm_90/mix.ptx.codegen.bc
    assert_check_fails mix.gpu
    assert_output --partial "left from an earlier build"
}

@test "relocatable device functions are gated, and a kernel's stack includes its callees'" {
    write entry.cu '__device__ int outer(int *);' '__global__ void entry(int *p) { *p = outer(p); }' \
        '__global__ void idle() {}'
    write library.cu '__device__ __noinline__ static int inner(int *p) {' \
        '    volatile int copy[COUNT]; for (int i = 0; i < *p; i++) copy[i] = p[i]; return copy[p[1]]; }' \
        '__device__ int outer(int *p) { return *p > 9 ? outer(p + 1) * outer(p + 2) : inner(p); }'
    compile_object entry -arch=sm_90 -rdc=true
    compile_object library -arch=sm_90 -rdc=true -DCOUNT=100
    assert_check_passes --update out
    assert_line --partial "2 kernels and 2 device functions checked"
    grep -A 1 '^kernel entry' base | grep -qE 'stack_bytes=4[0-9]{2} '
    cp base current

    add_rules "forbid st.local idle" "require call entry" "budget occupancy 1"
    assert_check_passes out
    add_rules "forbid st.local entry"
    assert_check_fails out
    assert_line --index 0 --regexp '^inner\(int\*\) '

    # As release 0.2 wrote it.
    sed -E '/^build /d; /^function /,+1d; s/stack_bytes=[0-9]+/stack_bytes=0/; s/ code=\w+//' current >base
    assert_check_passes out
    assert_line --partial "records no device function"

    cp current base
    compile_object library -arch=sm_90 -rdc=true -DCOUNT=200
    assert_check_fails out
    assert_line --index 0 --regexp '^entry '
    assert_line --index 1 --regexp '^  stack_bytes 4[0-9]{2} -> 8[0-9]{2}$'
}

@test "a rule that names no instruction fails, in PTX and in SASS" {
    assemble 90 "$FIXTURES/mix.ptx" mix.gpu
    assert_check_passes --update mix.gpu
    cp base empty
    add_rules "forbid "{cp.async.bulk.tensor,tcgen05.mma.cta_group::2,mbarrier.try_wait,mma.sp.m16n8k64}
    assert_check_passes mix.gpu
    require_command nvdisasm
    for rule in st.lokal=lokal stl=stl ld.shared::block=block STLL=STLL LDG.129=129; do
        cp empty base
        add_rules "forbid ${rule%=*}"
        assert_check_fails --update mix.gpu
        assert_output --partial "${rule%=*} names no instruction, since '${rule#*=}' is unknown"
    done
}

@test "a kernel whose code alone changed is named, and so is another build type" {
    write_scale
    compile_object scale -arch=sm_90 -DFACTOR=3
    assert_check_passes --update --build-type Release out
    compile_object scale -arch=sm_90 -DFACTOR=5
    assert_check_passes --build-type Release out
    assert_line "  scale (scale.cu:1, sm_90): other code, with the same figures"
    refute_output --partial "build type"
    compile_object scale -arch=sm_90 -DFACTOR=5 -G
    assert_check_fails --build-type Debug out
    assert_line "The baseline is from another build type: Release, and this build is Debug."
    assert_line "The baseline is from another build type: without -G, unlike this build."
}

@test "add_gpu_dump_test ignores the leftovers of a source that left the target" {
    # shellcheck disable=SC2016
    project CUDA <<<'enable_testing()
        add_library(app STATIC ${SOURCES})
        add_gpu_dump_test(app BASELINE app.baseline)'
    kernel kept.cu
    kernel dropped.cu
    configure -DCMAKE_CUDA_ARCHITECTURES=90 -DCMAKE_CUDA_COMPILER_LAUNCHER=gpu-nvcc \
        -DCMAKE_CUDA_COMPILER_FORCED=ON -DCMAKE_BUILD_TYPE=Release "-DSOURCES=kept.cu;dropped.cu"
    build --target app-accept
    grep -qx "build Release" app.baseline
    configure_and_build -DSOURCES=kept.cu
    exits 8 ctest --test-dir build --output-on-failure
    assert_line "dropped (dropped.cu, sm_90)"
    build --target app-accept
    succeeds ctest --test-dir build
    exits 1 grep dropped app.baseline
}
