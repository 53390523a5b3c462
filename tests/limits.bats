#!/usr/bin/env bats
# Input that would explode is refused, or stopped by a limit.

load helpers/common
load helpers/cmake

# Limits what follows to a GiB and to seconds of CPU. Sanitizers need more addresses than that.
cap() {
    CAPPED=(prlimit --core=0 "--cpu=$1" --as=$((1 << 30)))
    "${CAPPED[@]}" gpu-pack --version &>/dev/null || unset 'CAPPED[-1]'
    export GPU_STAGES_THREADS=1 GPU_STAGES_STRICT=1 GPU_STAGES_CACHE_RESULTS=0
}

# repeat COUNT TEXT
repeat() { yes "$2" | head -n "$1" | tr -d '\n'; }

# doubling COUNT FORMAT: lines in which each number is made of twice the number before it.
doubling() {
    # shellcheck disable=SC2059
    for ((i = 1; i <= $1; i++)); do printf "$2\n" $i $((i - 1)) $((i - 1)); done
}

parsing_refused() {
    fails "${CAPPED[@]}" gpu-ir-gen --arch 90 -o out.bc "$1"
    assert_output --regexp "$2"
    assert_line --regexp "^gpu-ir-gen: error: .*$1"
}

optimising_refused() {
    succeeds gpu-ir-gen --arch 90 -o in.bc "$1"
    fails "${CAPPED[@]}" gpu-ptx-gen --arch 90 --stage optimize -o out.bc in.bc
    assert_output --regexp "^gpu-ptx-gen: error: in.bc: .*$2"
}

@test "endless includes, templates and files are refused" {
    cap 5
    write twice.h '#include "twice.h"' '#include "twice.h"'
    write includes.cu '#include "twice.h"'
    parsing_refused includes.cu "nested too deeply"
    write template.cu 'template <int N> struct A { enum { v = A<N + 1>::v }; };' 'int x = A<0>::v;'
    parsing_refused template.cu "exceeded maximum depth"
    ln -s /dev/zero endless.ll
    parsing_refused endless.ll "is a device"
}

@test "response files that multiply are refused" {
    cap 5
    for i in {1..15}; do repeat 10 "@$((i + 1)) " >"$i"; done
    touch 16
    misused "${CAPPED[@]}" gpu-ir-gen @1
    assert_output --partial "response files"
}

@test "a macro that explodes is stopped by the cap, and named" {
    cap 1
    { doubling 60 '#define A%d A%d A%d' && echo '#define A0 1 +' && echo 'int x = A60 1;'; } >macro.c
    parsing_refused macro.c "memory or time|out of memory"
}

@test "clang gets 16 GiB, unless the user has set a limit" {
    [[ $(ulimit -d) == unlimited ]] || skip "needs a shell without a limit on memory"
    write_script clang 'ulimit -d >limit' 'echo "LLVM ERROR: out of memory"' 'exit 1'
    kernel a.c
    fails gpu-ir-gen --arch 90 --clang ./clang -o out.bc a.c
    assert_line --partial "a.c: clang ran out of memory (the limit is 16 GiB"
    assert_equal "$(<limit)" $((16 << 20))
    fails prlimit --data=$((1 << 50)) gpu-ir-gen --arch 90 --clang ./clang -o out.bc a.c
    assert_equal "$(<limit)" $((1 << 40))
}

@test "forced inlining that explodes is refused" {
    cap 5
    kernel forced.c 'f60(*out)' '#define F static inline __attribute__((always_inline)) int' \
        'F f0(int x) { return x * x + 1; }' "$(doubling 60 'F f%d(int x) { return f%d(f%d(x)); }')"
    optimising_refused forced.c "forced inlining would give f[0-9]+ more than"
}

@test "an enormous integer is refused" {
    cap 5
    write wide.ll 'define ptx_kernel void @wide(ptr %p) {' '%a = load i8000000, ptr %p' \
        '%b = mul i8000000 %a, %a' 'store i8000000 %b, ptr %p' 'ret void' '}'
    optimising_refused wide.ll "wide has an integer of more than 65536 bits"
}

@test "an enormous count to unroll by is no burden" {
    cap 5
    write unroll.c '#include <gpu_kernel.h>' 'GPU_KERNEL void shift(float *x) {' \
        '#pragma unroll 1000000000' 'for (int i = 0; i < 1000000000; i++) x[i] = x[i + 1] * i; }'
    succeeds gpu-ir-gen --arch 90 -o in.bc unroll.c
    succeeds "${CAPPED[@]}" gpu-ptx-gen --arch 90 --stage optimize -o out.bc in.bc
}

@test "LLVM's work is stopped by the cap, and the file named" {
    cap 2
    kernel slow.c 'f25(*out)' '#define F static inline __attribute__((always_inline)) int' \
        'F f0(int x) { return x * x + 1; }' "$(doubling 25 'F f%d(int x) { return f%d(f%d(x)); }')"
    optimising_refused slow.c "ran out of (time|memory)"
}

@test "deep folders and links that loop do not trouble the watch on folders" {
    cap 5
    mkdir -p "tree/$(repeat 500 d/)" tree/a tree/b
    ln -s .. tree/a/up && ln -s ../b tree/a/b && ln -s ../a tree/b/a && ln -s gone tree/lost.h
    touch "tree/$(repeat 500 d/)deep.h" tree/a/x.h
    succeeds "${CAPPED[@]}" gpu-watch -o stamp --depfile stamp.d tree
    cp stamp first_stamp
    succeeds "${CAPPED[@]}" gpu-watch -o stamp tree
    cmp stamp first_stamp
    echo '// An edit.' >"tree/$(repeat 500 d/)deep.h"
    touch -d 2001-01-01 "tree/$(repeat 500 d/)deep.h"
    succeeds "${CAPPED[@]}" gpu-watch -o stamp tree
    refute cmp -s stamp first_stamp
}
