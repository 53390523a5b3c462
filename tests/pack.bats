#!/usr/bin/env bats
# gpu-pack: what it reads from images, and the packs that it writes.

load helpers/common
load fixtures/pack/images

# Each kernel's facts for one image of kernels.ptx.
expected_kernels() {
    cat <<EOF
  variable ns::weights
  variable total
  kernel fill(Large*, Large) at kernels.cu:30
    symbol _Z4fillP5LargeS_
    $1: parameters (8@0 5000@8), shared 0
  kernel fill(int*) at kernels.cu:20
    symbol _Z4fillPi
    $1: parameters (8@0), shared 64, block 64x2x1
  kernel ns::scale<float>(float*, float, char, Odd, double) at scale.cuh:300
    symbol _ZN2ns5scaleIfEEvPT_S1_c3Oddd
    $1: parameters (8@0 4@8 1@12 3@13 8@16), shared 400, threads <= 256, may write through #1
  kernel idle at kernels.cu:7
    symbol idle
    $1: parameters (), shared 0
EOF
}

assert_describes() {
    make_pack "$1"
    succeeds gpu-pack list k.gpupack
    assert_equal "$(tail -n +3 <<<"$output")" "$(expected_kernels "$1")"
}

# assert_named SYMBOL SIGNATURE
assert_named() {
    write_entry "$1" >k.ptx
    succeeds gpu-pack create -o k.gpupack --source k.cu compute_90=k.ptx
    succeeds gpu-pack list k.gpupack
    assert_line "  kernel $2"
}

@test "PTX describes its kernels" {
    assert_describes compute_75
    assert_line --index 0 "source kernels.cu"
    assert_line --index 1 "  compute_75: $(wc -c <compute_75) bytes of PTX 8.1"
}

@test "cubins from sm_75 to sm_90a describe their kernels as the PTX does" {
    for image in sm_75 sm_80 sm_86 sm_89 sm_90 sm_90a; do assert_describes "$image"; done
}

@test "cubins from sm_100 to sm_120 describe their kernels as the PTX does" {
    require_ptxas_for sm_100f
    for image in sm_100 sm_100f sm_103a sm_120; do assert_describes "$image"; done
}

@test "parameters agree with cuobjdump" {
    require_command cuobjdump
    for image in sm_75 sm_90; do
        make_pack "$image"
        expected=$(cuobjdump -elf "$image" | sed -nE 's/.*Offset +: (\w+)\s+Size +: (\w+).*/\2 \1/p' |
            xargs printf '%d@%d\n' | sort)
        assert_equal "$(gpu-pack list k.gpupack | grep -oE '[0-9]+@[0-9]+' | sort)" "$expected"
    done
}

@test "cluster sizes are read from PTX and from a cubin" {
    write_entry pairs '.explicitcluster .reqnctapercluster 2, 2 .pragma "nounroll";' >k.ptx
    ptxas -arch=sm_90 k.ptx -o k.cubin
    succeeds gpu-pack create -o k.gpupack --source k.cu sm_90=k.cubin compute_90=k.ptx
    succeeds gpu-pack list k.gpupack
    assert_line "    sm_90: parameters (), shared 0, cluster 2x2x1"
    assert_line "    compute_90: parameters (), shared 0, cluster 2x2x1"
}

@test "names lose their return type and anonymous namespace, and C names stay as they are" {
    assert_named f f
    assert_named _ZL5clearPf "clear(float*)"
    assert_named _ZN12_GLOBAL__N_15clearEv "clear()"
    assert_named _Z5applyIjLi4EEvPFT_S0_E "apply<unsigned int, 4>(unsigned int (*)(unsigned int))"
    assert_named _Z4onlyILi3EENSt9enable_ifIXgtT_Li2EEvE4typeEv "only<3>()"
}

@test "the version-1 fixture still reads as it did" {
    succeeds gpu-pack list "$FIXTURES/version-1.gpupack"
    assert_line "source kernels.cu"
    assert_equal "$(sed '/compute_75/d; /^source packed/,$d' <<<"$output" | tail -n +3)" \
        "$(expected_kernels sm_90)"
    assert_line --regexp '^  compute_90: [0-9]+ bytes of PTX 8.0, [0-9]+ under zstd$'
}

@test "extracted images are the originals, and pack again to the same bytes" {
    succeeds gpu-pack extract -o out "$FIXTURES/version-1.gpupack"
    assert_output $'out/sm_90/kernels.cu.cubin\nout/sm_75/kernels.cu.ptx\nout/sm_90/packed.cu.ptx'
    succeeds gpu-pack create -o a.gpupack --source kernels.cu sm_90=out/sm_90/kernels.cu.cubin
    succeeds gpu-pack extract -o again a.gpupack
    succeeds gpu-pack create -o b.gpupack --source kernels.cu sm_90=again/sm_90/kernels.cu.cubin
    cmp a.gpupack b.gpupack
    cmp out/sm_75/kernels.cu.ptx "$FIXTURES/kernels.ptx"
}

@test "merged packs equal one that is created whole" {
    make_image sm_90
    write_entry other >other.ptx
    local first=(--source a.cu sm_90=sm_90 compute_90=compute_90 --assembled-from sm_90=compute_90)
    local rest=(--source b.cu compute_90=other.ptx --source c.cu sm_90=sm_90 --compress-mode speed)
    succeeds gpu-pack create -o whole.gpupack "${first[@]}" "${rest[@]}"
    succeeds gpu-pack create -o first.gpupack "${first[@]}"
    succeeds gpu-pack create -o rest.gpupack "${rest[@]}"
    succeeds gpu-pack merge -o merged.gpupack first.gpupack rest.gpupack
    cmp whole.gpupack merged.gpupack
    succeeds gpu-pack merge -o merged.gpupack "$FIXTURES/version-1.gpupack"
    assert_equal "$(gpu-pack list merged.gpupack)" "$(gpu-pack list "$FIXTURES/version-1.gpupack")"
    fails gpu-pack merge -o merged.gpupack whole.gpupack rest.gpupack
    assert_output --partial "whole.gpupack and rest.gpupack both have the source b.cu"
    assert [ ! -e merged.gpupack ]
}

@test "compressed images are smaller, and extract as they were" {
    COMPRESS=size make_pack sm_90 compute_90
    succeeds gpu-pack list k.gpupack
    assert_line --regexp "^  sm_90: $(wc -c <sm_90) bytes of cubin, [0-9]+ under zstd$"
    assert [ "$(wc -c <k.gpupack)" -lt "$(($(wc -c <sm_90) / 2))" ]
    succeeds gpu-pack extract -o out k.gpupack
    cmp sm_90 out/sm_90/kernels.cu.cubin
    cmp compute_90 out/sm_90/kernels.cu.ptx
    misused gpu-pack create -o k.gpupack --source k.cu sm_90=sm_90 --compress-mode tiny
}

# assert_writes EXPECTED INSTRUCTIONS: %a and %b hold the two parameters.
assert_writes() {
    printf '%s\n' '.version 8.0' '.target sm_90' '.entry k(.param .u64 a, .param .u64 b) {' \
        '.reg .b64 %a, %b, %c; ld.param.u64 %a, [a];' '.loc 1 2 3' 'ld.param.u64 %b, [b];' \
        "$2" '}' '.entry other(.param .u64 a) { st.u32 [a], 0; }' >k.ptx
    succeeds gpu-pack create -o k.gpupack --source k.cu compute_90=k.ptx
    succeeds gpu-pack list k.gpupack
    assert_line --index 4 "    compute_90: parameters (8@0 8@8), shared 0${1:+, may write through $1}"
}

@test "a pointer counts as written unless all its uses are reads" {
    assert_writes '' 'add.s64 %c, %a, 4; ld.global.L1::no_allocate.v2.u32 {%r1, %r2}, [%c];'
    assert_writes '#2' 'ld.u32 %r, [%a]; cvta.to.global.u64 %c, %b; st.global.u32 [%c+4], %r;'
    assert_writes '#1' 'again: @!%p red.add.u32 [%c], 1; mov.b64 %c, %a; @%p bra again;'
    assert_writes '#1 #2' 'selp.b64 %c, %a, %b, %p; atom.add.u32 %r, [%c], 1;'
    assert_writes '#1' 'mov.b64 {%r1, %r2}, %a; st.shared::cta.u32 [0], %r2;'
    assert_writes '#2' '{ .param .b64 p; st.param.b64 [p], %b; call f, (p); }'
    assert_writes '#1' 'mov.b64 %c, a; ld.u64 %c, [%c]; st.u32 [%c], 0;'
    assert_writes '#2' 'cp.async.ca.shared.global [0], [%a], 4; unheard.of %b;'
}

@test "without its PTX, a cubin may write through whatever could hold a pointer" {
    make_image sm_90
    succeeds gpu-pack create -o k.gpupack --source k.cu sm_90=sm_90
    succeeds gpu-pack list k.gpupack
    assert_line --partial "(8@0 5000@8), shared 0, may write through #1 #2"
    write_entry other >k.ptx
    fails gpu-pack create -o k.gpupack --source k.cu sm_90=sm_90 --assembled-from sm_90=k.ptx
    assert_output --partial "so the cubin was not assembled from it"
}

@test "extract stays inside its folder" {
    make_image compute_90
    succeeds gpu-pack create -o k.gpupack --source ../../k.cu compute_90=compute_90
    succeeds gpu-pack extract -o out k.gpupack
    assert_output out/sm_90/__/__/k.cu.ptx
}

@test "a BOM, CRLF, spaces and accents change nothing" {
    make_pack compute_90
    mkdir "my kérnels"
    { printf '\xEF\xBB\xBF' && sed 's/$/\r/' compute_90; } >"my kérnels/a=b.ptx"
    succeeds gpu-pack create -o "my kérnels/k.gpupack" --source kernels.cu \
        "compute_90=my kérnels/a=b.ptx"
    cmp k.gpupack "my kérnels/k.gpupack"
    succeeds gpu-pack embed --name k -o "my kérnels/k.o" "my kérnels/k.gpupack"
}

@test "verify tells an intact pack from a changed, a cut and a newer one" {
    make_pack sm_90
    size=$(wc -c <k.gpupack)
    succeeds gpu-pack verify k.gpupack
    assert_output "k.gpupack is intact"
    flip_bit k.gpupack $((size - 1))
    fails gpu-pack verify k.gpupack
    assert_output "gpu-pack: error: k.gpupack: image 0 (sm_90) does not match its checksum; copy or build it again"
    truncate -s 1000 k.gpupack
    fails gpu-pack verify k.gpupack
    assert_output --partial "k.gpupack: the pack has 1000 bytes, and its header says $size"
    flip_bit k.gpupack 8 1
    fails gpu-pack verify k.gpupack
    assert_output --partial "format version 3, and this release reads version 1"
}

@test "an image of the wrong kind or architecture is refused, and the old pack removed" {
    make_pack sm_90 compute_90a
    fails gpu-pack create -o k.gpupack --source k.cu sm_80=sm_90
    assert_output --partial "sm_90 is built for sm_90, so it cannot stand for sm_80"
    assert [ ! -e k.gpupack ]
    fails gpu-pack create -o k.gpupack --source k.cu compute_100=compute_90a
    assert_output --partial "built for compute_90a, so it cannot stand for compute_100"
    fails gpu-pack create -o k.gpupack --source k.cu sm_90=compute_90
    assert_output --partial "compute_90 is not a cubin"
    fails gpu-pack create -o k.gpupack --source k.cu "compute_90=$ROOT/tests/helpers/common.bash"
    assert_output --partial "common.bash is not PTX"
}

@test "a cut image is refused" {
    make_image sm_90
    truncate -s -1 sm_90
    fails gpu-pack create -o k.gpupack --source k.cu sm_90=sm_90
    assert_output --partial "sm_90 is a damaged cubin"
    truncate -s -4 compute_90
    fails gpu-pack create -o k.gpupack --source k.cu compute_90=compute_90
    assert_output --partial "compute_90: the PTX ends where '}' should follow"
}

@test "a garbled image is packed or refused, and never crashes or hangs the tool" {
    make_image sm_90
    RANDOM=1
    for round in {1..80}; do
        image=$( ((round % 2)) && echo sm_90 || echo compute_90)
        cp "$image" garbled
        size=$(wc -c <garbled)
        for _ in 1 2 3; do flip_bit garbled $((RANDOM % size)) $((RANDOM % 8)); done
        run timeout 20 gpu-pack create -o k.gpupack --source k.cu "$image=garbled"
        ((status == 0)) || assert_output --regexp '^gpu-pack: error: '
    done
}

@test "a wrong command line is misuse" {
    misused gpu-pack create -o k.gpupack sm_90=a
    assert_line --index 0 --partial "put --source PATH before it"
    misused gpu-pack create -o k.gpupack --source k.cu sm_90=a sm_90=b
    assert_line --index 0 --partial "k.cu has two images for sm_90"
    misused gpu-pack create -o k.gpupack --source k.cu sm_90=a --source k.cu sm_80=b
    assert_line --index 0 --partial "k.cu is named twice"
    misused gpu-pack create -o k.gpupack --source k.cu
    misused gpu-pack create -o k.gpupack --source k.cu k.cubin
    misused gpu-pack create -o a --source k.cu sm_90=a
    misused gpu-pack header -o k.h
    misused gpu-pack list a b
    misused gpu-pack unpack a
}

@test "any target name gives a header that is valid C and C++, and an object to match" {
    succeeds gpu-pack create -o empty.gpupack
    succeeds gpu-pack embed --name '3d-"app' -o k.o empty.gpupack
    succeeds gpu-pack header --name '3d-"app' -o k.h
    echo 'int open_it(GpuPack **pack) { return _3d__app_kernels_open(pack); }' >user.c
    for language in 'c -std=c99' 'c++ -std=c++11'; do
        # shellcheck disable=SC2086
        succeeds cc -x $language -Wall -Wextra -pedantic -Werror -I"$PREFIX/include" -include k.h \
            -fPIC -c user.c
        succeeds cc -shared -Wl,--fatal-warnings -o user.so user.o k.o
        succeeds nm --undefined-only user.so
        refute_output --partial _3d__app
    done
}
