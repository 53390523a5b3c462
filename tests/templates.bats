#!/usr/bin/env bats
# The starter projects, copied and built as a user would.

load helpers/common

declare -gA PROGRAMS=([kernels-in-c]=saxpy [single-source]=histogram [bitcode-library]=activate
    [tma-wgmma]=gemm [big-integers]=big_integers)

setup_file() {
    enter_sandbox
    export COPIES="$PWD/my projécts"
    mkdir "$COPIES"
    for template in "${!PROGRAMS[@]}"; do
        cp -r "$ROOT/templates/$template" "$COPIES"
        succeeds cmake -S "$COPIES/$template" -B "$COPIES/$template/build" -G Ninja \
            -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_CUDA_ARCHITECTURES="$(runnable_architecture)"
        succeeds ninja -C "$COPIES/$template/build"
        refute_output --partial warning
    done
}

@test "each template says plainly when there is no GPU" {
    for template in "${!PROGRAMS[@]}"; do
        CUDA_VISIBLE_DEVICES='' exits 77 "$COPIES/$template/build/${PROGRAMS[$template]}"
        assert_output --regexp "^${PROGRAMS[$template]}: no usable GPU: "
    done
}

@test "each template's results are correct" {
    require_gpu
    for template in "${!PROGRAMS[@]}"; do
        # wgmma is Hopper's alone.
        [[ $template != tma-wgmma ]] || compgen -G "$COPIES/kernels-in-c/build/*.gpu/sm_90" || continue
        succeeds "$COPIES/$template/build/${PROGRAMS[$template]}"
        assert_output --partial "are correct"
    done
}

@test "the C template links no CUDA library" {
    succeeds nm "$COPIES/kernels-in-c/build/saxpy"
    assert_output --partial gpupack_launch
    refute_line --regexp ' _*cu(da)?[A-Z]'
    succeeds readelf --dynamic "$COPIES/kernels-in-c/build/saxpy"
    refute_output --partial libcuda
}

@test "the bitcode library's functions are inlined into the kernel" {
    succeeds cat "$COPIES"/bitcode-library/build/activate.gpu/sm_*/activate.cu.ptx
    assert_output --partial ex2.approx
    refute_line --regexp '^\s*call'
}
