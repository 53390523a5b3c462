#!/usr/bin/env bats
# Whatever disturbs a build, it ends in a clean build's bytes or in a clear error.
# For a longer run, set GPU_STAGES_SEED and GPU_STAGES_ROUNDS.

# Generated scripts expand what is in single quotes.
# shellcheck disable=SC2016

load helpers/common
load helpers/project

# The build's clang runs a test's script, if there is one, after each parse.
setup_file() {
    enter_sandbox
    export GPU_STAGES_CACHE_DIR=$BATS_FILE_TMPDIR/cache
    wrap ../tools/clang "$(command -v clang-22)" '[ -z "$AFTER_CLANG" ] || sh "$AFTER_CLANG" "$@"'
    build_both_versions -DGPU_STAGES_CLANG="$BATS_FILE_TMPDIR/tools/clang"
}

setup() {
    enter_shared_project
    export GPU_STAGES_CACHE_DIR=$BATS_FILE_TMPDIR/cache
    RANDOM=${GPU_STAGES_SEED:-1}
    write "$HEADER" "$(version_text 107)"
    build
}

teardown() {
    [[ -z ${holder:-} ]] || kill "$holder"
}

forget_results() {
    find "$GPU_STAGES_CACHE_DIR" \( -name '*.result' -o -name '*.units' \) -delete
}

# pause MILLISECONDS: at most.
pause() { sleep "$((1 + RANDOM % $1))e-3"; }

# The processes that are left of a session, which a killed Ninja's children stay in.
survivors() { ps -o pid=,stat= -s "$1" | awk '$2 !~ /^Z/ { print $1 }'; }

# kill_soon MILLISECONDS COMMAND...: all of its processes, within that time.
kill_soon() {
    local session left
    setsid "${@:2}" &>/dev/null 3>&- &
    session=$!
    pause "$1"
    while mapfile -t left < <(survivors $session) && ((${#left[@]})); do
        kill -KILL "${left[@]}" 2>/dev/null || true
    done
    wait $session || killed=$((killed + 1))
}

# After this, "${INSIDE[@]}" COMMAND runs with mounts that no other process sees.
make_private_mounts() {
    unshare --map-root-user --mount mount -t tmpfs none "$BATS_TEST_TMPDIR" ||
        skip "needs a mount namespace"
    read -r holder < <(unshare --map-root-user --mount sh -c 'echo $$ && exec sleep 3600' 3>&-)
    INSIDE=(nsenter --target "$holder" --user --mount --preserve-credentials env -C "$PWD")
}

@test "kill -9 at random moments" {
    local round version killed=0
    for ((round = 0; round < ${GPU_STAGES_ROUNDS:-4}; round++)); do
        version=$((207 - round % 2 * 100))
        write_version $version && forget_results
        kill_soon 100 ninja -C build -j 4
        kill_soon 400 ninja -C build -j 4
        build
        assert_version $version
    done
    assert [ $killed -gt 0 ]
}

@test "kill -9 while the first headers are precompiled" {
    local killed=0
    rm -r ../cache && clean
    for _ in 1 2 3; do kill_soon 999 ninja -C build -j 2; done
    build
    assert_version 107
    assert [ $killed -gt 0 ]
}

@test "kill -9 of gpu-nvcc" {
    local killed=0 compile=(gpu-nvcc nvcc -arch=sm_90 -O3 -DNDEBUG -Iinclude/second -c main.cu -o)
    cp -r main.cu include "$BATS_TEST_TMPDIR" && cd "$BATS_TEST_TMPDIR"
    GPU_STAGES_CACHE_RESULTS=0 succeeds "${compile[@]}" main.o
    mv main.o clean.o
    for limit in 30 60 100 150 200; do
        kill_soon $limit "${compile[@]}" main.o
        [[ ! -e main.o ]] || succeeds cmp clean.o main.o
    done
    succeeds "${compile[@]}" main.o
    succeeds cmp clean.o main.o
    assert [ $killed -gt 0 ]
}

@test "Ctrl-C stops every process, and the next build finishes the work" {
    local session
    # A shell that is starting a child puts off the signal until that child ends.
    write "$BATS_TEST_TMPDIR/stall" 'echo >"$0.begun"' 'while [ -f "$0" ]; do sleep 0.1; done'
    mkfifo "$BATS_TEST_TMPDIR/stall.begun"
    write_version 207 && forget_results
    AFTER_CLANG=$BATS_TEST_TMPDIR/stall setsid env --default-signal ninja -C build -j 2 3>&- &
    session=$!
    succeeds cat "$BATS_TEST_TMPDIR/stall.begun"
    kill -INT $session
    succeeds sh -c "while ps -o stat= -s $session | grep -qv ^Z; do sleep 0.05; done"
    build
    assert_version 207
}

@test "a full disk under the build is named, and the build goes on once there is room" {
    local disk=$BATS_TEST_TMPDIR/disk room failures=0
    make_private_mounts
    mkdir "$disk"
    succeeds "${INSIDE[@]}" mount -t tmpfs none "$disk"
    succeeds "${INSIDE[@]}" cmake -S . -B "$disk" -G Ninja -DGPU_STAGES_CLANG="$PWD/../tools/clang"
    room=$("${INSIDE[@]}" df --output=used "$disk" | tail -n 1)
    while ((room += 4 * (1 + RANDOM % 12))); do
        succeeds "${INSIDE[@]}" mount -o "remount,size=${room}k" "$disk"
        run "${INSIDE[@]}" ninja -C "$disk" -j 1
        ((status)) || break
        assert_output --partial "No space left on device"
        assert [ $((++failures)) -lt 100 ]
    done
    assert [ $failures -gt 5 ]
    assert_version 107 "/proc/$holder/root$disk"
}

@test "a full disk under the cache stops at most the steps that are writing there" {
    make_private_mounts
    succeeds "${INSIDE[@]}" mount -t tmpfs -o size=70m none ../cache
    # It fills up after the step has chosen it.
    write "$BATS_TEST_TMPDIR/fill" 'cat /dev/zero 2>/dev/null >>"$GPU_STAGES_CACHE_DIR/filler" || :'
    write_version 207
    AFTER_CLANG=$BATS_TEST_TMPDIR/fill run "${INSIDE[@]}" ninja -C build -j 1
    ((status == 0)) || assert_output --partial "No space left on device"
    succeeds "${INSIDE[@]}" ninja -C build -j 1
    assert_version 207
    fails "${INSIDE[@]}" cp "$HEADER" ../cache
    assert_output --partial "No space left on device"
}

@test "a read-only cache serves what it has, and fails no build" {
    forget_results && clean && build
    make_private_mounts
    succeeds "${INSIDE[@]}" mount --bind -o ro ../cache ../cache
    fails "${INSIDE[@]}" touch ../cache/file
    clean
    write "$BATS_TEST_TMPDIR/refuse" 'case $* in *-emit-llvm*) exit 1 ;; esac'
    AFTER_CLANG=$BATS_TEST_TMPDIR/refuse succeeds "${INSIDE[@]}" ninja -C build -j 1
    assert_version 107
    write_version 207
    succeeds "${INSIDE[@]}" ninja -C build -j 1
    assert_version 207
}

truncate_somewhere() { truncate -s $((RANDOM * 32768 % $2)) "$1"; }

flip_somewhere() { flip_bit "$1" $(((RANDOM * 32768 + RANDOM) % $2)) $((RANDOM % 8)); }

# damage HOW FIND_TEST...: those of the cache's files.
damage() {
    local size file count=0
    while read -r size file; do
        "$1" "$file" "$size"
        count=$((count + 1))
    done < <(find ../cache -type f -size +0 "${@:2}" -printf '%s %p\n' | sort -k 2)
    assert [ $count -gt 0 ]
}

@test "truncated and flipped cache entries" {
    clean && build
    for how in truncate_somewhere flip_somewhere; do
        damage $how ! -name '*.pch' ! -name '*.h' ! -name '*.manifest'
        clean && build
        assert_version 107
    done
}

@test "truncated and flipped precompiled headers" {
    forget_results
    damage truncate_somewhere -name '*.pch' -size -2000k
    clean && build
    assert_version 107
    forget_results
    damage flip_somewhere \( -name '*.pch' -o -name '*.h' -o -name '*.manifest' \)
    clean && build
    assert_version 107
}

misspell() { LC_ALL=C sed -i s/magnify/magnifz/g "$1"; }

@test "a precompiled header that is damaged but still loads" {
    forget_results
    damage misspell -name "*.pch" -exec grep -q magnify {} \;
    clean && build
    assert_version 107
}

@test "eight builds share one cache while it is emptied under them" {
    local copy builds=()
    forget_results
    for copy in 1 2 3 4 5 6 7 8; do
        mkdir "$BATS_TEST_TMPDIR/$copy"
        cp -r --parents build/CMakeCache.txt build/CMakeFiles/[0-9]* "$BATS_TEST_TMPDIR/$copy"
        sed -i "s|$PWD/build|$BATS_TEST_TMPDIR/$copy/build|" "$BATS_TEST_TMPDIR/$copy/build/CMakeCache.txt"
        succeeds cmake "$BATS_TEST_TMPDIR/$copy/build"
    done
    for copy in "$BATS_TEST_TMPDIR"/?/build; do
        GPU_STAGES_CACHE_MIB=1 timeout 300 ninja -C "$copy" -j 2 3>&- &
        builds+=($!)
    done
    for _ in 1 2 3 4; do
        pause 500
        succeeds gpu-cache clear
    done
    for copy in "${builds[@]}"; do wait "$copy"; done
    for copy in "$BATS_TEST_TMPDIR"/?/build; do assert_version 107 "$copy"; done
}

# edit_after_parse_of PATTERN VERSION: once, when clang has read the files but the step goes on.
edit_after_parse_of() {
    version_text "$2" >"$BATS_TEST_TMPDIR/edit.h"
    export AFTER_CLANG=$BATS_TEST_TMPDIR/edit
    write "$AFTER_CLANG" "case \$* in *$1*) [ ! -e \"\$0.h\" ] || cat \"\$0.h\" >'$PWD/$HEADER'" \
        'rm -f "$0.h" ;; esac'
}

@test "a header edited while it is being read is neither lost nor cached as the old one" {
    local moment
    for moment in b.c -emit-pch; do
        forget_results && clean
        write_version 207 && echo "// $moment" >>"$HEADER"
        edit_after_parse_of $moment 107
        build
        assert [ ! -e "$AFTER_CLANG.h" ]
        build
        assert_version 107
        write_version 207 && echo "// $moment" >>"$HEADER"
        build
        assert_version 207
    done
}

@test "cache entries dated in the future, or long ago" {
    clean && build
    for date in tomorrow 1980-01-01; do
        find ../cache -exec touch -d $date {} +
        clean && build
        assert_version 107
    done
}

@test "seeded edits to a whole project give a clean build's bytes" {
    succeeds "$ROOT/tests/fuzz/random-project-edits" 1 6
    assert_line "6 steps gave a clean build's bytes"
}
