#!/usr/bin/env bats
# The build benchmark runs. No figure is judged.

load helpers/common

@test "a given project is built both ways, and its own files are left alone" {
    ! is_sanitized || skip "tests a script"
    succeeds "$ROOT/tests/bench/build-generate" project 1 1
    cp -r project original
    GPU_STAGES_PREFIX=$PREFIX succeeds "$ROOT/tests/bench/build" project --repeats 1 --rows edit \
        --edit part_0.cu 's/part 0/part @N@/'
    assert_line --regexp '^\| edit part_0.cu \| [0-9.]+ s \| [0-9.]+ s, [0-9.]+x \|'
    diff -r project original
}

@test "an unknown row or column is misuse" {
    misused "$ROOT/tests/bench/build" --rows clean,warm
    assert_output --partial "no row warm"
    misused "$ROOT/tests/bench/build" --also gcc
}
