#!/usr/bin/env bats
# The cache's folder: damage, the size limit and gpu-cache.

load helpers/cache

@test "a damaged or cut entry is a miss, and is mended" {
    c_source a 1
    to_cubin a/src/k.c
    cp out.cubin good.cubin
    local entry
    for entry in cache/*/*.{result,readings}; do flip_bit "$entry"; done
    to_cubin a/src/k.c
    assert_counts 0 0 10
    truncate -s 20 cache/*/*.result cache/*/{size,log}
    to_cubin a/src/k.c
    to_cubin a/src/k.c
    assert_counts 5 0 5
    cmp good.cubin out.cubin
}

@test "a cache that cannot be written is left for the build tree's" {
    c_source a 1
    touch cache
    parse a
    hits a
    [[ -d a/.gpu-cache ]]
}

@test "the entries used longest ago go when the limit is passed, and only then is the cache listed" {
    export GPU_STAGES_CACHE_MIB=1
    c_source a 1
    parse a
    local key=cache/gpu-stages-1/0000000000000000000000000000000
    truncate -s 600K "$key"{1,2}.result
    touch -d '2 days ago' "${key}1.result"
    touch -d '1 day ago' "${key}2.result"
    c_source a 2
    parse a
    [[ -e ${key}1.result ]]
    succeeds gpu-cache stats
    assert_line --partial 'holds 1.2 of 1 MiB'
    c_source a 'big[*p]' "char big[] = \"$(head -c 150000 /dev/zero | tr '\0' x)\";"
    parse a
    [[ ! -e ${key}1.result && -e ${key}2.result ]]
    succeeds gpu-cache clear
    assert_output --partial 'holds 0.0 of 1 MiB'
    misses a
}

@test "gpu-cache why names the flag, the source or the input that changed" {
    c_source a VALUE
    to_linked a/src/k.c -DVALUE=1
    assert_why k.c 'a/src/k.c (device sm_90): the log has no earlier run of this step'
    to_linked a/src/k.c -DVALUE=2
    succeeds gpu-cache why
    assert_output 'a/src/k.c (device sm_90): -DVALUE=2 is new; -DVALUE=1 is gone
out.codegen.bc (link sm_90): the input changed'
    c_source a VALUE '// a comment'
    to_linked a/src/k.c -DVALUE=2
    succeeds gpu-cache why
    assert_output 'a/src/k.c (device sm_90): the source changed'
}

@test "gpu-cache finds a build tree's own cache, and refuses what it does not know" {
    unset GPU_STAGES_CACHE_DIR
    fails gpu-cache stats
    assert_output --partial 'there is no cache at'
    c_source a 1
    write build/CMakeCache.txt
    succeeds gpu-ir-gen --arch 90 -o build/deep/k.bc a/src/k.c
    assert_counts 0 0 1
    misused gpu-cache purge
    misused gpu-cache stats now
    GPU_STAGES_CACHE_MIB=lots fails gpu-cache trim
}
