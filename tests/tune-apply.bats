#!/usr/bin/env bats
# Tuning files in ordinary builds.

load helpers/tune

# cubin_of SOURCE [FLAG...] writes out.cubin, and leaves all warnings in $output.
cubin_of() {
    GPU_STAGES_STRICT=1 succeeds gpu-nvcc nvcc -cubin "-arch=sm_${ARCH:-90}" -o out.cubin "$@"
}

# machine_code CUBIN SYMBOL
machine_code() {
    readelf -x ".text.$2" "$1" 2>/dev/null | grep '^  0x'
}

# add_entry SOURCE SYMBOL RECIPE [FINGERPRINT]
add_entry() {
    printf '%s\n' "[$2]" "source = $1" "symbol = $2" 'arch = sm_90' "recipe = $3" \
        "fingerprint = ${4:-0}" >>k.tuning
}

assert_only_k_is_tuned() {
    local plain
    plain=$(cubins | head -n 1)
    cubin_of "$PWD/kernels.cu" --tuning k.tuning
    assert_output ""
    refute [ "$(machine_code out.cubin _Z1kiPfS_)" = "$(machine_code "$plain" _Z1kiPfS_)" ]
    assert_equal "$(machine_code out.cubin _Z1kiPfS_)" "$(machine_code "$WINNER" _Z1kiPfS_)"
    assert_equal "$(machine_code out.cubin _Z5afteriPfS_)" "$(machine_code "$plain" _Z5afteriPfS_)"
}

@test "a build gives the very cubin that was measured, by each kind of recipe" {
    for recipe in unroll=8 batch=2 registers=24 ptxas-level=1 'unroll=2 load-cache=cg'; do
        tune_to "$recipe"
        to_cubin k.c --tuning k.tuning
        assert cmp out.cubin "$WINNER"
    done
}

@test "a recipe leaves the file's other kernels as they were" {
    cp "$ROOT/tests/fixtures/tune/kernels.cu" .
    for recipe in unroll=8 ptxas-level=1 frontend=nvcc; do
        tune_to "$recipe" 'source = kernels.cu'
        assert_only_k_is_tuned
    done
    GPU_STAGES_STRICT=1 succeeds gpu-nvcc --tuning=k.tuning nvcc -c -o out.o kernels.cu \
        -gencode arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90 -MD -MF out.d
    assert cmp out.o.gpu/sm_90/kernels.cu.cubin "$WINNER"
    assert grep -q k.tuning out.d
    # nvcc's kernel uses the module's variables, and its own copy of each function.
    succeeds cat out.cubin.gpu/sm_90/kernels.cu.ptx
    assert_equal "$(grep -cE '^[^/]*\.(global|const) .* (counter|weights|flag)\b.*;' <<<"$output")" 3
    sed -i 's/^__device__ int flag/static &/' kernels.cu
    bundle 0
    assert_line "k: skipped frontend=nvcc: the two compilers keep flag differently"
}

@test "a kernel from nvcc leaves nothing behind that would cost another its options for ptxas" {
    cp "$ROOT/tests/fixtures/tune/kernels.cu" .
    tune_to frontend=nvcc 'source = kernels.cu'
    mv k.tuning both.tuning
    tune_to ptxas-level=1 'source = kernels.cu' 'kernel = after'
    sed '1,/^version/d; s/^\[k/[after/' k.tuning >>both.tuning
    cubin_of kernels.cu --tuning both.tuning
    assert_output ""
    assert_equal "$(machine_code out.cubin _Z5afteriPfS_)" "$(machine_code "$WINNER" _Z5afteriPfS_)"
}

@test "a kernel among many is measured without them, and a build gives it the same code" {
    write_kernel "GPU_KERNEL void other_"{1..5}"(int *out) { *out = __LINE__; }"
    for recipe in unroll=8 ptxas-level=1; do
        tune_to "$recipe"
        refute grep -q other_ "$WINNER"
        to_cubin k.c --tuning k.tuning
        assert_equal "$(machine_code out.cubin k)" "$(machine_code "$WINNER" k)"
        refute [ "$(machine_code out.cubin k)" = "$(machine_code "$(cubins | head -n 1)" k)" ]
    done
}

@test "libNVVM can write one kernel of a file" {
    [[ $(nvcc --version) == *"release 13"* ]] || skip "needs CUDA 13"
    write_kernel 'GPU_KERNEL void other(int *out) { *out = 1; }'
    export ARCH=100
    tune_to backend=nvvm
    to_cubin k.c --tuning k.tuning
    assert cmp out.cubin "$WINNER"
    ARCH=90 bundle 0
    assert_line --regexp '^k: skipped backend=nvvm: .*libNVVM'
}

@test "an entry outlasts comments, other kernels and line tables" {
    sed -i 's/out\[i\] +=/printf("%d", i), &/' k.c
    tune_to ptxas-level=1
    sed -i '1a // A comment.\nGPU_KERNEL void other(void) { printf("other"); }' k.c
    mkdir moved && mv k.c moved
    to_ptx moved/k.c --tuning k.tuning -lineinfo
    assert_output ""
    assert grep -q '"gpu-stages-recipe"="ptxas-level=1"' <(llvm-dis-22 <out.optimized.bc)
}

@test "an entry whose kernel has changed or gone is reported, each time, and not followed" {
    tune_to registers=24
    sed -i 's/2 \* in/3 * in/' k.c
    to_linked k.c --tuning k.tuning
    for _ in first again; do
        back_end optimize out.linked.bc tuned.bc
        assert_output --partial "warning: k.tuning: [k on sm_90]: k or its flags have changed since"
    done
    to_ptx k.c
    assert_equal "$(llvm-dis-22 <tuned.bc)" "$(llvm-dis-22 <out.optimized.bc)"
    sed -i 's/void k/void renamed/' k.c
    to_bitcode k.c --tuning k.tuning
    assert_output --partial "warning: k.tuning: [k on sm_90]: k.c no longer has the kernel k;"
}

@test "an entry whose source has moved or gone is reported, also from the cache" {
    tune_to registers=24
    write other.c "$(sed 's/void k/void other/' k.c)"
    cp k.c moved.c
    to_bitcode moved.c --tuning k.tuning
    assert_output ""
    rm k.c
    to_bitcode moved.c --tuning k.tuning
    assert_output --partial "k.tuning: [k on sm_90]: k.c is gone, so k is built untuned; if it moved to moved.c,"
    add_entry other.c other default
    to_bitcode other.c --tuning k.tuning
    assert_output --partial "k.tuning: [k on sm_90]: k.c is gone; correct \`source\`, or remove the entry"
}

@test "an edit of the tuning file parses again only the sources that it reaches" {
    use_empty_cache
    tune_to registers=24
    write other.c "$(sed 's/void k/void other/' k.c)"
    to_bitcode other.c --tuning k.tuning
    sed -i 's/registers=24/registers=32/' k.tuning
    to_bitcode other.c --tuning k.tuning --show-commands
    refute_output --partial "cache miss"
    assert grep -q k.tuning out.d
    add_entry other.c other unroll=2
    to_bitcode other.c --tuning k.tuning --show-commands
    assert_output --partial "cache miss"
}

@test "kernels with options for ptxas are assembled together, and not again after another's edit" {
    use_empty_cache
    local -A recipes=([a]=load-cache=cg [b]=load-cache=cg [c]='load-cache=cg ptxas-level=2') measured
    write_kernel "GPU_KERNEL void "{a,b,c}"(int n, float *p, float *q) { q[n] *= p[n + __LINE__]; }"
    write k.tuning '[tuning]' 'version = 1'
    for name in a b c; do
        spec "kernel = $name" "recipes = ${recipes[$name]}"
        bundle 0
        measured[$name]=$(machine_code "$(cubins | sed -n 2p)" $name)
        add_entry k.c $name "${recipes[$name]}" \
            "$(jq -r '.studies[0].candidates[0].fingerprint' bundle/plan.json)"
    done
    to_cubin k.c --tuning k.tuning --show-commands
    assert_equal "$(grep -c '^+ .*ptxas -arch' <<<"$output")" 3
    sed -i 's/2 \* in/3 * in/' k.c
    to_cubin k.c --tuning k.tuning --show-commands
    assert_equal "$(grep -c '^+ .*ptxas -arch' <<<"$output")" 1
    for name in a b c; do assert_equal "$(machine_code out.cubin $name)" "${measured[$name]}"; done
    GPU_STAGES_CACHE_DIR=$PWD/other back_end cubin out.ptx clean.cubin
    assert cmp out.cubin clean.cubin
}

@test "an entry is for one architecture and one source" {
    tune_to registers=24
    ARCH=80 to_ptx k.c --tuning k.tuning
    refute grep -q maxnreg out.ptx
    write other/k.c "$(cat k.c)"
    to_ptx other/k.c --tuning k.tuning
    refute grep -q maxnreg out.ptx
}

@test "a version 1 file still applies, even as Windows saves it" {
    cp "$ROOT/tests/fixtures/tune/k.ll" .
    { printf '\xEF\xBB\xBF' && sed 's/$/\r/' "$ROOT/tests/fixtures/tune/version-1.tuning"; } >k.tuning
    ARCH=80 to_bitcode k.ll --tuning k.tuning
    # The marks go on the fixture as it is, so that this pins the fingerprint and nothing else.
    marks=$(llvm-dis-22 <out.codegen.bc | grep -oE '"gpu-stages-[a-z]+"="[^"]*"' | tr '\n' ' ')
    sed -i "/^define/s/{/$marks{/" k.ll
    ARCH=80 back_end optimize k.ll out.optimized.bc
    assert_output ""
    disassemble out.optimized.bc
    assert_output --partial '"nvvm.maxnreg"="40"'
    write 'my kérnels/scale.c' '_Static_assert(sizeof(TYPE) * WIDTH == 32, "");'
    to_bitcode 'my kérnels/scale.c' --tuning k.tuning -DWIDTH=1
    tr '\n' '\r' <"$ROOT/tests/fixtures/tune/version-1.tuning" >k.tuning
    to_bitcode 'my kérnels/scale.c' --tuning k.tuning -DWIDTH=1
}

@test "a newer or damaged tuning file is refused" {
    refuses() {
        sed "$1" "$ROOT/tests/fixtures/tune/version-1.tuning" >k.tuning
        fails gpu-ir-gen --arch 90 --tuning k.tuning -o out.bc k.c
        assert_output --partial "$2"
    }
    refuses 's/version = 1/version = 2/' "k.tuning has version 2, but these tools read version 1"
    refuses 's/unroll=2/unroll=two/' "k.tuning: [k on sm_80]: unroll takes 0..64, not 'two'"
    refuses '/^symbol/d' "k.tuning: [k on sm_80] needs a line \`symbol = ...\`"
    refuses 's/scale on sm_90/k on sm_80/' "k.tuning:14: [k on sm_80] is given twice"
    refuses '5i <<<<<<< HEAD' "k.tuning: "
}

@test "the GEMM template goes from its spec to a rebuilt program, launch included" {
    cp -r "$ROOT/templates/tune-gemm/." .
    succeeds cmake -S . -B build -G Ninja -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_CUDA_ARCHITECTURES=90
    succeeds ninja -C build
    # Fewer tiles, and a launch that the mock GPU understands.
    sed -i -e '/^try TILE_[CD]/s/\(= [0-9]*\).*/\1/; s/ 256$//; s/= 4 8/= 4/; s/N = 2048/N = 8/' \
        -e 's|^grid.*|grid = 1, 1, 6400 / TILE_ROWS|' gemm.tune
    succeeds gpu-tune build --arch 90 -o bundle gemm.tune
    measure 0
    assert_line --partial "gemm: chose TILE_ROWS=128 TILE_COLUMNS=64 TILE_DEPTH=8 PART=4: "
    succeeds ninja -C build
    refute_output --partial warning
    assert cmp build/gemm.gpu/sm_90/gemm.cu.cubin "$(cubins | tail -n 1)"
    succeeds nm -C build/gemm
    assert_output --partial "gemm<128, 64, 8, 4>"
    refute_output --partial "gemm<64"
    CUDA_VISIBLE_DEVICES='' exits 77 build/gemm
}

@test "the Ninja rules follow a tuning file, and each edit of it" {
    cp "$ROOT/tests/fixtures/tune/kernels.cu" .
    # nvcc must get even a flag that does not reach our own front end.
    tune_to frontend=nvcc 'source = kernels.cu' 'flags = --ftz=true'
    local rsp=build/options dump=build/kernels.cu
    write build.ninja "gpu_stages = $PREFIX" "cuda = $CUDA" "clang = $(command -v clang-22)" \
        'builddir = build' "include $ROOT/ninja/gpu-stages.ninja" 'arch = 90' \
        "build $(echo $rsp.{device,link,optimize,ptx,cubin}.rsp): gpu_options" "  stem = $rsp" \
        '  architectures = 90' '  flags = --tuning k.tuning --ftz=true' \
        "build $dump.codegen.bc: gpu_codegen $rsp.device.rsp kernels.cu" \
        "build $dump.linked.bc: gpu_link $rsp.link.rsp $dump.codegen.bc" \
        "build $dump.optimized.bc: gpu_optimize $rsp.optimize.rsp $dump.linked.bc" \
        "build $dump.ptx: gpu_ptx $rsp.ptx.rsp $dump.optimized.bc" \
        "build $dump.cubin: gpu_cubin $rsp.cubin.rsp $dump.ptx"
    succeeds ninja
    assert cmp $dump.cubin "$WINNER"
    sed -i 's/^recipe.*/recipe = default/' k.tuning
    succeeds ninja
    assert cmp $dump.cubin "$(cubins | head -n 1)"
}

@test "the launchers' header tells host code of the macros that its launch must follow" {
    spec 'try THREADS = 32 64' 'try OTHER = 1' 'block = THREADS' 'grid = 1, 1, 3200 / THREADS'
    bundle 0
    measure 0
    succeeds gpu-ir-gen --stage interface --arch 90 --tuning k.tuning -o k.interface k.c
    succeeds gpu-pack header --name app -o app_kernels.h --source k.c k.interface
    write main.c '#include "app_kernels.h"' 'enum { OTHER };' '_Static_assert(THREADS == 64, "");'
    succeeds cc -fsyntax-only -I "$ROOT/lib/runtime" main.c
    fails cc -fsyntax-only -I "$ROOT/lib/runtime" -DTHREADS=32 main.c
    assert_output --partial "THREADS is tuned to 64: include this header before its default"
}
