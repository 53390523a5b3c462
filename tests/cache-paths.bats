#!/usr/bin/env bats
# Results that hold their checkout's path.

load helpers/cache

@test "warnings are replayed with this checkout's paths, in colour too" {
    c_source a 1 '#include "old.h"'
    write a/inc/old.h '#warning outdated'
    cp -r a b
    local colour
    for colour in never always; do
        parse a "-Xcompiler=-fdiagnostics-color=$colour"
        hits b "-Xcompiler=-fdiagnostics-color=$colour"
        assert_output --partial "$PWD/b/inc/old.h:1:2: "
        refute_output --partial "$PWD/a/"
    done
}

@test "a constant that is computed from the path is a miss in another checkout" {
    local macro
    for macro in __FILE__ __PRETTY_FUNCTION__; do
        rm -rf a bb
        cuda_source a 'constexpr int sum_printf(const char *s) { return *s ? *s + sum_printf(s + 1) : 0; }' \
            'template <class T> constexpr int hash(T) { return sum_printf(TEXT); }' \
            '__global__ void k(int *p) { constexpr int sum = hash([] {}); *p = sum; }'
        cp -r a bb
        parse a "-DTEXT=$macro"
        hits a "-DTEXT=$macro"
        misses bb "-DTEXT=$macro"
    done
}

@test "the path that a library's macro leaves in a result is a miss in another checkout" {
    cuda_source a '#include <cassert>' '__global__ void k(int *p) { assert(p); }'
    cp -r a bb
    parse a
    misses bb
    hits bb
}

@test "a result that holds anything else of its path is a miss in another checkout" {
    local use
    while read -r use; do
        rm -rf a bb
        c_source a 0 'void report(const void *, ...);' "GPU_KERNEL void other(long *p) { $use; }"
        cp -r a bb
        parse a
        hits a
        misses bb
    done <<END
*p = sizeof __FILE__
*p = __builtin_strlen(__FILE__)
*p = __FILE__[${#PWD} + 1]
*p = sizeof __BASE_FILE__
report("in " __FILE__)
report(L"" __FILE__)
report(__FILE__, "$PWD/a/src/k.c")
END
    assert_why bb "the result holds the path of $PWD/bb/src/k.c"
}

@test "paths in debug information are exchanged too" {
    cuda_source a '#include "apply.h"' '__global__ void k(int *p) { apply([=] { *p = 1; }); }' \
        'void run(int *p) { struct { int n; } unnamed; apply([&] { unnamed.n = *p; }); }'
    write a/inc/apply.h '#pragma once' '#include <array>' \
        'template <class F> __host__ __device__ void apply(F f) { f(); }'
    cp -r a 'b é'
    local flags
    for flags in -lineinfo -G '--stage=host -g'; do
        read -ra flags <<<"$flags"
        parse a "${flags[@]}"
        hits 'b é' "${flags[@]}"
        disassemble cached.bc
        assert_output --partial '/b \C3\A9/inc/apply.h"'
    done
}

@test "a relative source's debug information ties it to its folder" {
    c_source a 1
    cp -r a b
    succeeds env -C a gpu-ir-gen --arch 90 -G -o k.bc src/k.c
    succeeds env -C b gpu-ir-gen --arch 90 -G -o k.bc src/k.c
    disassemble b/k.bc
    assert_output --partial "directory: \"$PWD/b\""
}

@test "a prefix map frees any result from its path" {
    c_source a 'sizeof __FILE__'
    cp -r a bb
    parse a -lineinfo "-Xcompiler=-ffile-prefix-map=$PWD/a=."
    hits bb -lineinfo "-Xcompiler=-ffile-prefix-map=$PWD/bb=."
    misses bb -lineinfo "-Xcompiler=-ffile-prefix-map=$PWD=."
}
