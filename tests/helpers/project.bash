# For tests that disturb the builds of fixtures/project, which a file's tests share.

load helpers/cmake
load helpers/outputs

HEADER=include/second/value.h

# The sample project has two versions, named after the number in a header that most sources read.
version_text() { sed -E "s/\+ .07\)/+ $1)/" "$ROOT/tests/fixtures/project/$HEADER"; }
write_version() { version_text "$1" >$HEADER; }

# assert_version NUMBER [BUILD_FOLDER]
assert_version() {
    assert_equal "$(digest_outputs "${2:-build}")" "$(cat "$BATS_FILE_TMPDIR/$1.digests")"
}

clean() { succeeds ninja -C build -t clean; }

# build_both_versions [CMAKE_OPTION...]: for setup_file().
build_both_versions() {
    local version
    cp -r "$ROOT"/tests/fixtures/project/. .
    printf '// %040000d\n' 0 >>include/second/common.cuh # which gets it precompiled
    configure "$@"
    for version in 207 107; do
        write_version $version && clean
        GPU_STAGES_CACHE_RESULTS=0 build
        digest_outputs build >../$version.digests
    done
    exits 1 cmp -s ../{107,207}.digests
}
