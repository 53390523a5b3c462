#!/usr/bin/env bats
# gpu-slurm, against a real Slurm with two nodes on this host (tests/helpers/slurm-cluster).

# Nodes expand what is in single quotes.
# shellcheck disable=SC2016

load helpers/common
load helpers/cmake
load helpers/outputs

# Older Bats cannot skip from here, so setup() does.
setup_file() {
    PATH=$PATH:/usr/sbin:/sbin
    type srun slurmctld slurmd munged ip && unshare --net --pid --mount-proc --fork true || return 0
    export CLUSTER=$BATS_FILE_TMPDIR/cluster
    export SLURM_CONF=$CLUSTER/slurm.conf
    "$ROOT/tests/helpers/slurm-cluster" "$CLUSTER" sh -c 'touch "$CLUSTER/ready" && sleep 3600' 3>&- &
    export CLUSTER_ID=$!
    disown
    await test -e "$CLUSTER/ready"
}

teardown_file() {
    [[ -z ${CLUSTER_ID:-} ]] || kill -KILL "$CLUSTER_ID"
}

setup() {
    [[ -n ${CLUSTER_ID:-} ]] || skip "needs Slurm, and root for a network of its own"
    enter_sandbox
    unset "${!SLURM_JOB@}"
    HEAD=(nsenter --target "$CLUSTER_ID" --net)
    ALLOCATED=("${HEAD[@]}" salloc --quiet --nodes=2 --exclusive --mem=2G)
    steps_before=$(steps_launched)
}

await() {
    local tries=900
    until "$@"; do
        ((tries--)) || fail "gave up waiting for: $*"
        sleep 0.1
    done
}

steps_launched() { cat "$CLUSTER"/node?.log | grep -c 'launch task' || true; }
assert_launched() { assert_equal $(($(steps_launched) - steps_before)) "$1"; }
queue_is_empty() { [[ -z $("${HEAD[@]}" squeue --noheader) ]]; }

@test "a build on the cluster gives a local build's bytes, and cached steps stay at home" {
    cp -r "$ROOT"/tests/fixtures/project/. .
    configure_and_build
    digest_outputs build >local.digests
    rm -r build
    configure -DGPU_STAGES_LAUNCHER=gpu-slurm
    export GPU_STAGES_CACHE_DIR=$BATS_TEST_TMPDIR/cache
    succeeds "${ALLOCATED[@]}" ninja -C build -j 4
    refute_output --partial srun
    # Four steps for each of three sources, two for a host half, and one for a bitcode library.
    assert_launched 15
    assert_equal "$(digest_outputs build)" "$(cat local.digests)"
    assert_up_to_date

    succeeds ninja -C build -t clean
    succeeds "${HEAD[@]}" ninja -C build -j 4
    assert_launched 15
    assert_equal "$(digest_outputs build)" "$(cat local.digests)"
}

@test "steps fill every CPU of both nodes at once" {
    write meet 'touch "$SLURMD_NODENAME.$1"' 'until [ "$(ls node?.? | wc -l)" = 4 ]; do sleep 0.1; done'
    succeeds "${ALLOCATED[@]}" xargs -n 1 -P 4 gpu-slurm sh meet <<<"1 2 3 4"
    assert_equal "$(printf '%s\n' node?.? | cut -d . -f 1 | xargs)" "node1 node1 node2 node2"
}

@test "a step runs once, with its arguments as written, however the job was allocated" {
    local request
    for request in --ntasks=4 "--nodes=2 --ntasks-per-node=2" "--ntasks=2 --mem-per-cpu=500M"; do
        # shellcheck disable=SC2086
        succeeds "${HEAD[@]}" salloc --quiet $request gpu-slurm printf '[%s]' 'a  é' @b --help '$c'
        assert_output '[a  é][@b][--help][$c]'
    done
}

@test "without an allocation, a step is a job, and takes srun's options" {
    succeeds "${HEAD[@]}" gpu-slurm --nodelist=node2 --cpus-per-task=2 \
        sh -c 'echo $SLURMD_NODENAME $GPU_STAGES_THREADS'
    assert_output "node2 2"
    fails "${HEAD[@]}" gpu-slurm --partition=none true
    assert_output --partial "invalid partition"
    misused "${HEAD[@]}" gpu-slurm -p all true
    assert_output --partial "long form"
}

@test "a failed step gives its message and its status" {
    write bad.c 'nonsense'
    fails "${ALLOCATED[@]}" gpu-slurm gpu-ir-gen --arch 90 -o bad.bc bad.c
    assert_output --partial "bad.c:1:1: error"
    assert_launched 1
    exits 7 "${ALLOCATED[@]}" gpu-slurm sh -c 'exit 7'
}

@test "an interrupted or killed launcher leaves no job behind" {
    local signal launcher
    for signal in INT KILL; do
        env --default-signal "${HEAD[@]}" gpu-slurm sh -c "touch $signal && sleep 600" 3>&- &
        launcher=$!
        await test -e $signal
        kill -$signal $launcher
        await queue_is_empty
    done
}

@test "gpu-tune builds its candidates on the cluster, to a local build's bytes" {
    kernel scale.c FACTOR
    write scale.tune '[scale]' 'source = scale.c' 'arguments = i32[1]' 'try FACTOR = 2 3' \
        'grid = 1' 'block = 1'
    export GPU_STAGES_CACHE_RESULTS=0
    succeeds gpu-tune build --arch 90 -o here scale.tune
    GPU_STAGES_LAUNCHER=gpu-slurm succeeds "${ALLOCATED[@]}" \
        gpu-tune build --arch 90 --jobs 4 -o there scale.tune
    assert [ $(($(steps_launched) - steps_before)) -ge 8 ]
    succeeds diff -r -x work here there
}

@test "gpu-nvcc builds on the cluster" {
    kernel fill.cu "$RANDOM"
    succeeds "${ALLOCATED[@]}" gpu-slurm gpu-nvcc nvcc -arch=sm_90 -cubin fill.cu -o there.cubin
    assert_launched 1
    GPU_STAGES_CACHE_RESULTS=0 succeeds gpu-nvcc nvcc -arch=sm_90 -cubin fill.cu -o here.cubin
    succeeds cmp here.cubin there.cubin
}
