#!/usr/bin/env bats
# The largest libraries are precompiled first wherever a project's headers reach them, if that is safe.

load helpers/stages

export GPU_STAGES_CACHE_RESULTS=0

# A small header stands in for Thrust's, which takes seconds to parse.
export CPATH=library

# write_project LINE...: k.cu stores VALUE, and reaches Thrust after these lines and some code.
write_project() {
    write library/thrust/execution_policy.h '#pragma once' '#define LIBRARY_VERSION 3' \
        '#ifdef LIBRARY_CHOICE' '#define VALUE LIBRARY_CHOICE' '#endif' \
        'struct Padded { char a; int b; };'
    write h.cuh '#pragma once' 'struct Own {};' "$@" '#ifdef __CUDACC__' \
        '#include <thrust/execution_policy.h>' '#endif' \
        '#if !defined(VALUE) && LIBRARY_VERSION == 3' '#define VALUE 7001' '#endif'
    write k.cu '#include <list>' '#include "h.cuh"' '__global__ void k(int *p) { *p = VALUE; }'
}

assert_stores() {
    to_bitcode k.cu "${@:2}"
    disassemble out.codegen.bc
    assert_output --partial "store i32 $1,"
}

# The layers that hold Thrust's header alone, in $trunks.
count_trunks() {
    trunks=$(find cache -name '*.h' -size -40c -exec grep -l '^#include <thrust/' {} + | wc -l)
}

@test "sources share Thrust whatever comes before it, and a header's edit keeps it" {
    use_empty_cache
    write_project '#ifdef _WIN32' '#define LIBRARY_CHOICE 1' '#endif'
    assert_stores 7001
    count_trunks
    assert_equal "$trunks" 1
    sed -i 's/<list>/<cstdint>/' k.cu
    sed -i s/7001/7002/ h.cuh
    assert_stores 7002
    count_trunks
    assert_equal "$trunks" 1
    grep -q thrust/execution_policy.h out.d
}

@test "a macro that a header or a pre-included file defines first reaches Thrust" {
    write_project
    assert_stores 7001
    write first.h '#define LIBRARY_CHOICE 7002'
    assert_stores 7002 -include first.h
    assert_stores 7003 -DLIBRARY_CHOICE=7003
    write_project '#if __CUDA_ARCH__ == 900' '#define LIBRARY_CHOICE 7004' '#endif'
    assert_stores 7004
}

@test "a condition that comes first does not see Thrust's macros, even through another" {
    write_project '#ifndef LIBRARY_VERSION' '#define VALUE 7002' '#endif'
    assert_stores 7002
    write 'vérsion 1.h' '#define IS_OLD (LIBRARY_VERSION < 3)' '#if IS_OLD' '#define VALUE 7003' '#endif'
    write_project '#include "vérsion 1.h"'
    assert_stores 7003
}

@test "a packing pragma that comes first reaches Thrust" {
    write_project '#define VALUE (7000 + sizeof(Padded))' '#pragma pack(1)'
    assert_stores 7005
}

@test "Thrust is not read where its include takes no effect" {
    write_project '#define VALUE 7001' 'struct Padded {};' '#if 0'
    echo '#endif' >>h.cuh
    assert_stores 7001
    run ! grep -q thrust out.d
}

@test "sources share PyTorch, though it lies in the user's folders" {
    write pytorch/torch/extension.h '#if !defined(STABLE_ONLY)' '#pragma once' '#include <list>' \
        '#define VALUE NAME' '#endif'
    write a.cu '#include <cstdint>' '#include <torch/extension.h>'
    write k.cu '#include <torch/extension.h>' '#include <cstddef>' \
        '__global__ void k(int *p) { *p = VALUE; }'
    to_bitcode a.cu -isystem pytorch -DNAME=7001
    to_bitcode k.cu -isystem pytorch -DNAME=7001 --show-commands
    refute_output --partial -emit-pch
    assert_stores 7002 -isystem pytorch -DNAME=7002
}
