#!/usr/bin/env bats
# What is a hit, and what is a miss.

load helpers/cache

@test "a second checkout gets every file from the cache, and needs no precompiled header" {
    cuda_source a '#include "value.h"' '__global__ void k(int *p) { *p = VALUE; }' \
        'void run(int *p) { k<<<1, 1>>>(p); }'
    write a/inc/value.h '#define VALUE 5'
    cp -r a 'b é'
    use_empty_cache
    succeeds gpu-nvcc -arch=sm_90 "-I$PWD/a/inc" -c "$PWD/a/src/k.cu" -o a/k.o
    assert_counts 0 0 8
    rm cache/*/*.pch
    succeeds gpu-nvcc --show-commands -arch=sm_90 "-I$PWD/b é/inc" -c "$PWD/b é/src/k.cu" -o 'b é/k.o' -MD
    refute_line --regexp '^\+ .*(clang|ptxas|fatbinary)'
    assert_counts 8 0 0
    cmp a/k.o 'b é/k.o'
    diff -r a/k.o.gpu 'b é/k.o.gpu'
    grep -qF "$PWD/b\\ é/inc/value.h" 'b é/k.d'
    run ! grep -F "$PWD/a/" 'b é/k.d'
}

@test "ptxas's report is replayed, and a failure is never kept" {
    c_source a 1
    to_cubin a/src/k.c -Xptxas -v
    local report=$output
    back_end cubin out.ptx again.cubin -Xptxas -v
    assert_output "$report"
    assert_output --partial registers
    assert_counts 1 0 5
    c_source a missing
    fails gpu-ir-gen --arch 90 -o k.bc a/src/k.c
    fails gpu-ir-gen --arch 90 -o k.bc a/src/k.c
    assert_output --partial "undeclared identifier 'missing'"
}

@test "an edited header is a miss, and going back is a hit" {
    c_source a VALUE '#include "value.h"'
    write a/inc/value.h '#define VALUE 1'
    parse a
    write a/inc/value.h '#define VALUE 2'
    misses a
    assert_why k.c "$PWD/a/inc/value.h changed"
    write a/inc/value.h '#define VALUE 1'
    hits a
}

@test "a header that is edited without a change of size or date is a miss" {
    c_source a VALUE '#include "value.h"'
    write a/inc/value.h '#define VALUE 1'
    touch -d 2020-01-01 a/inc/value.h
    sleep 2.1 # until the cache would remember the file by its stamp
    parse a
    write a/inc/value.h '#define VALUE 2'
    touch -d 2020-01-01 a/inc/value.h
    misses a
}

@test "a new header that shadows another is a miss, however the other was named" {
    local include shadow
    while read -r include shadow; do
        rm -rf a
        c_source a 'INT_MAX - VALUE' '#define NAME "sub/value.h"' '#include <limits.h>' "#include $include"
        write a/late/sub/value.h '#define VALUE 1'
        write a/late/sub/outer.h '#include "sub/value.h"'
        parse a "-I$PWD/a/late"
        hits a "-I$PWD/a/late"
        write "a/$shadow" '#define VALUE 2' '#define INT_MAX 7'
        misses a "-I$PWD/a/late"
    done <<'END'
<sub/value.h> inc/sub/value.h
"sub/value.h" src/sub/value.h
NAME src/sub/value.h
<sub/outer.h> late/sub/sub/value.h
"../late/sub/value.h" inc/limits.h
END
    assert_why k.c 'was created or removed'
}

@test "a header that a failed __has_include asked for is a miss, under a precompiled header too" {
    cuda_source a '#include "config.h"' '__global__ void k(int *p) { *p = VALUE; }'
    large_header a/inc/config.h '#if __has_include(<local.h>)' \
        'const int VALUE = 7002;' '#else' 'const int VALUE = 7001;' '#endif'
    parse a
    assert_output --partial -emit-pch
    hits a
    touch a/inc/local.h
    misses a
    disassemble a/k.bc
    assert_output --partial 'i32 7002'
}

@test "a copy of a header is told from a second name for it" {
    c_source a 'sizeof twice' 'char twice[] = {0' '#include "one.h"' '#include "two.h"' '};'
    write a/inc/one.h '#pragma once' ', 1'
    cp -r a b
    ln -s one.h a/inc/two.h
    cp b/inc/one.h b/inc/two.h
    parse a
    misses b
}

@test "what reads the clock, or asks for a header through a macro, is never kept" {
    c_source a '__TIME__[7]'
    parse a
    parse a
    assert_parsed
    assert_why k.c 'never kept, as it uses __DATE__'
    c_source a 'NOW[0]'
    parse a -DNOW=__DATE__
    parse a -DNOW=__DATE__
    assert_parsed
    c_source a 1 '#define NAME <local.h>' '#if __has_include(NAME)' '#endif'
    parse a
    misses a
}

@test "a precompiled header is told from another of the same size and dates" {
    mkdir -p a/inc
    write a/src/k.cu '#include "value.h"' '__global__ void k(int *p) { *p = VALUE; }'
    large_header a/inc/large.h
    # Files made within one tick of the clock have the same dates, to the nanosecond.
    local text='#ifndef GUARD\n#define GUARD\n#include "large.h"\nconst int VALUE ='
    bash -c "printf '$text 7001;\n#endif' >a/one.h; printf '$text 7002;\n#endif' >a/two.h"
    ln -s ../one.h a/inc/value.h
    parse a
    assert_output --partial -emit-pch
    ln -sf ../two.h a/inc/value.h
    parse a
    disassemble a/k.bc
    assert_output --partial 'i32 7002'
    cp -p a/one.h a/two.h
    GPU_STAGES_CACHE_RESULTS=0 parse a
    disassemble a/k.bc
    assert_output --partial 'i32 7001'
}

@test "a header that __has_include asks for through a library's macro is a miss once it is there" {
    c_source a VALUE '#define HAS(name) __has_include(name)' '#define HAS_LOCAL HAS(<local.h>)' \
        '#if HAS_LOCAL' '#define VALUE 2' '#else' '#define VALUE 1' '#endif'
    parse a
    hits a
    touch a/inc/local.h
    misses a
}

@test "flags that clang takes from the environment count, under a precompiled header too" {
    cuda_source a '#include "value.h"' '__global__ void k(int *p) { *p = value; }'
    large_header a/inc/value.h '#ifdef OTHER' 'const int value = 7002;' \
        '#else' 'const int value = 7001;' '#endif'
    parse a
    CCC_OVERRIDE_OPTIONS='# +-DOTHER' parse a
    disassemble a/k.bc
    assert_output --partial 'i32 7002'
}

@test "a new header is found in a folder that only one of clang's rarer flags names" {
    cuda_source a '#include <value.h>' 'int value = VALUE;'
    write a/late/value.h '#define VALUE 1'
    local flags=(--stage host "-Xcompiler=--include-directory=$PWD/a/rare" -isystem "$PWD/a/late")
    parse a "${flags[@]}"
    write a/rare/value.h '#define VALUE 2'
    misses a "${flags[@]}"
}

@test "a tool counts by its contents, not by its place or its date" {
    c_source a 1
    to_ptx a/src/k.c
    wrap ptxas "$CUDA/bin/ptxas" ': one'
    mkdir elsewhere && cp ptxas elsewhere
    succeeds gpu-cache zero
    back_end cubin out.ptx out.cubin --ptxas ./ptxas
    back_end cubin out.ptx out.cubin --ptxas elsewhere/ptxas
    assert_counts 1 0 1
    wrap ptxas "$CUDA/bin/ptxas" ': two'
    back_end cubin out.ptx out.cubin --ptxas ./ptxas
    assert_why out.ptx 'ptxas changed'
}

@test "an object whose assembly reads a file is never kept" {
    cuda_source a 'void f() { asm(".pushsection .rodata\n.incbin \"data.txt\"\n.popsection"); }'
    parse a --stage host
    local text
    for text in first-text second-text; do
        echo "$text" >data.txt
        succeeds gpu-ir-gen --stage host-object -o k.o a/k.bc
        grep -q "$text" k.o
    done
}

@test "the list of architectures counts only for a source that reads it" {
    cuda_source a '__global__ void k(int *p) { *p = 80; }'
    parse a --architectures 80,90
    hits a --architectures 90
    cuda_source a '__device__ int list[] = {__CUDA_ARCH_LIST__};'
    parse a --architectures 80,90
    misses a --architectures 90
}

@test "seeded changes to two checkouts always give what a parse gives" {
    local checkouts=(a bb) places=(src inc late) names=(x y z) step checkout file
    for checkout in a bb; do
        c_source "$checkout" 'X + 10 * Y + 100 * Z' '#include "x.h"' '#include <y.h>' \
            '#if __has_include("z.h")' '#define Z 1' '#else' '#define Z 0' '#endif'
        write "$checkout/last/x.h" '#define X 0'
        write "$checkout/last/y.h" '#define Y 0'
    done
    RANDOM=10
    for ((step = 0; step < 40; step++)); do
        checkout=${checkouts[RANDOM % 2]}
        file=${places[RANDOM % 3]}/${names[RANDOM % 3]}
        case $((RANDOM % 3)) in
        0) write "$checkout/$file.h" "#define $(tr xyz XYW <<<"${file#*/}") $((RANDOM % 2))" ;;
        1) rm -f "$checkout"/{src,inc,late}/"${file#*/}.h" ;;
        esac
        parse "$checkout" "-I$PWD/$checkout/"{late,last}
        assert_as_uncached "$checkout" "-I$PWD/$checkout/"{late,last}
    done
    succeeds gpu-cache stats
    assert_line --regexp '^all +[1-9][0-9] +0 +[1-9][0-9]?$'
}
