#!/usr/bin/env bats
# Running a bundle: on a mock GPU, whose launches take grid.z microseconds and behave as grid.y
# says, and on a real one if there is one.

load helpers/tune

# Candidates with these behaviours take half the default's time.
behaviours() {
    spec "try B = 1 $1" 'grid = 1, B, 100 - 50 * (B > 1)' 'time-limit = 0.2' "${@:2}"
    bundle 0
}

durations() {
    spec "try T = $1" 'grid = 1, 1, T' "${@:2}"
    bundle 0
}

launches_of() {
    grep -c "^launch $1$" log
}

@test "each kind of wrong candidate is rejected, and only a crash or a hang restarts the worker" {
    behaviours '2 3 4 5 6 7 8 9 10 14'
    measure 0
    assert_line "k: rejected B=2: wrote past the end of argument 3"
    assert_line "k: rejected B=3: wrote before the start of argument 3"
    assert_line --partial "k: rejected B=4: wrong answer in 1 of 100 elements of argument 3: [1] is "
    assert_line --partial "k: rejected B=6: wrong answer in 1 of 100 elements of argument 3: [99] is"
    assert_line --partial "k: rejected B=7: wrong answer in 1 of 100 elements of argument 2"
    assert_line "k: rejected B=8: crashed: unspecified launch failure"
    assert_line "k: rejected B=9: ran past its time limit"
    assert_line "k: rejected B=14: ran past its time limit"
    assert_line --partial "k: rejected B=10: wrong answer"
    assert_line "k: chose B=5: 50.0 us against the default's 100.0 us: 2.000x, noise 0.000"
    assert grep -qx 'macros = B=5' k.tuning
    assert_equal "$(grep -c ^context log)" 5
}

@test "the tolerance is the spec's if it gives one, and none for integers" {
    behaviours 4 'tolerance = 0.01'
    measure 0
    assert_line --partial "k: chose B=4"
    behaviours 5 'tolerance = 0'
    measure 0
    assert_line --partial "k: rejected B=5: wrong answer"
    behaviours 5 'tolerance = 0.01' 'arguments = i32 100, f32[100], u32[100] all 0'
    measure 0
    assert_line --partial "k: rejected B=5: wrong answer"
}

@test "a default that gives nothing to compare with fails its search, and no other" {
    spec 'recipes ='
    for behaviour in 2 8 12 13; do
        write "$behaviour.c" "$(cat k.c)"
        printf '%s\n' "[b$behaviour]" "source = $behaviour.c" 'kernel = k' "grid = 1, $behaviour" \
            'block = 1' 'arguments = i32 9, f32[9], f32[9]' 'recipes =' >>k.tune
    done
    bundle 0
    measure 1
    assert_line --regexp "b2: the default build cannot be measured: wrote past the end"
    assert_line --regexp "b8: the default build cannot be measured: crashed"
    assert_line --regexp "b12: the default build cannot be measured: it writes nothing"
    assert_line --regexp "b13: .*: a second run differs from the first .*; raise .tolerance."
    assert_equal "$(grep '^\[' k.tuning)" $'[tuning]\n[k on sm_90]'
}

@test "a shape that the GPU cannot take is skipped" {
    spec 'try N = 1 64 200' 'block = 32 * N % 4096' 'shared = 1000 * N'
    bundle 0
    measure 0
    assert_line "k: skipped N=64: cannot be launched in its shape: refused"
    assert_line "k: skipped N=200: needs more shared memory than the GPU's 100000 bytes for a block"
}

@test "the quickest wins, and a slow one is dropped after one timing" {
    durations '1000 900 800 2000 810'
    MOCK_NOISE=10 measure 0 --verbose
    assert_line --regexp '^k: timed T=2000: 0\.50[0-9]x$'
    assert_line --partial "k: chose T=800: "
    # Two are checks, and one warms the caches.
    assert_equal "$(launches_of '1 2000')" 4
}

@test "a gain within the noise, or under a hundredth, wins nothing" {
    durations '1000 995'
    measure 0
    assert_line "k: chose T=1000: 1000.0 us; none beat the default by more than the noise"
    durations '1000 970 971 972 973'
    MOCK_NOISE=600 measure 0
    assert_line --partial "k: chose T=1000: "
    measure 0 --fresh
    assert_line --partial "k: chose T=970: "
}

@test "L2 is emptied before each timed launch on request" {
    durations '100 90'
    measure 0
    refute grep -q flush log
    measure 0 --cold
    assert grep -q flush log
    assert grep -q 'Mock GPU 90, cold L2$' k.tuning
}

@test "an interrupted run blames nobody, and the next resumes" {
    spec 'try B = 1 4 11 6' 'grid = 1, B, 100 - B'
    bundle 0
    touch interrupt
    measure 1
    assert_output --partial "ended by a signal (Terminated); run again to resume"
    printf '\n[0,2,3,0.' >>bundle/journal
    measure 0
    assert_line --partial "k: chose B=11: "
    assert_equal "$(launches_of '4 96') $(launches_of '6 94')" "1 1"
    rm log k.tuning
    measure 0
    refute grep -q launch log
    assert grep -qx 'macros = B=11' k.tuning
    MOCK_GPU=91 measure 0
    assert grep -q launch log
}

@test "a run stops at its budget, and a longer one finishes" {
    durations '100 90 80'
    measure 0 --budget 0.000001
    assert_output "k: out of time, with 2 of 3 untried; run again to resume"
    assert [ ! -e k.tuning ]
    measure 0 --budget 1000
    assert_line --partial "k: chose T=80: "
}

@test "a terminal shows a progress bar" {
    durations '100 90 80'
    LD_LIBRARY_PATH=$MOCK succeeds script -qec bundle/run /dev/null
    assert_output --partial '[###############               ] 1/2 k'
}

@test "a run adds to a tuning file, and keeps its other entries" {
    durations '100 90'
    cp "$ROOT/tests/fixtures/tune/version-1.tuning" old.tuning
    LD_LIBRARY_PATH=$MOCK succeeds gpu-tune run -o old.tuning bundle
    assert_equal "$(grep '^\[' old.tuning | xargs)" "[tuning] [k on sm_80] [k on sm_90] [scale on sm_90]"
    assert grep -qx "macros = T=90" old.tuning
    assert grep -qx "macros = 'TYPE=long long' WIDTH=4" old.tuning
    mv k.c j.c
    durations '100 90' 'source = j.c'
    measure 0 -o old.tuning
    measure 0 -o old.tuning
    assert_equal "$(grep '^\[k on sm_90' old.tuning | xargs)" "[k on sm_90] [k on sm_90, 2]"
    measure 1 -o k.tune
    assert_output --partial "k.tune is not a tuning file"
}

@test "a missing or unfit GPU, a damaged bundle and a second run are each refused" {
    durations '100 90'
    MOCK_GPU=0 measure 77
    assert_output --partial "no usable GPU"
    MOCK_GPU=80 measure 1
    assert_output --partial "the bundle is for sm_90, but Mock GPU 80 is sm_80; build it with --arch 80"
    LD_LIBRARY_PATH=$MOCK fails flock bundle bundle/run
    assert_output --partial "another run is measuring"
    truncate -s 100 bundle/files/*
    measure 1
    assert_output --partial ".cubin is damaged"
    truncate -s 100 bundle/plan.json
    measure 1
    assert_output --partial "plan.json is damaged"
}

@test "on a real GPU, each planted fault is rejected" {
    require_gpu
    succeeds gpu-tune build -o bundle "$ROOT/tests/tune/planted.tune" \
        --arch "$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader | head -n 1 | tr -d .)"
    succeeds bundle/run
    assert_line "planted: rejected FAULT=OVERRUN: wrote past the end of argument 1.3"
    assert_line "planted: rejected FAULT=UNDERRUN: wrote before the start of argument 1.3"
    for fault in WRONG_ANSWER OMISSION SPOILT_INPUT; do
        assert_line --partial "planted: rejected FAULT=$fault: wrong answer in 1 of "
    done
    assert_line --partial "planted: rejected FAULT=TRAP: crashed: "
    assert_line --partial "planted: rejected FAULT=WILD_POINTER: crashed: "
    assert_line "planted: rejected FAULT=SLOW: ran past its time limit"
    assert_line --partial "planted: chose FAULT=HONEST: "
}
