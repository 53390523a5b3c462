#!/usr/bin/env bats
# gpu-inspect check, and add_gpu_dump_test.

load helpers/common
load helpers/inspect
load helpers/cmake

setup_file() {
    enter_sandbox
    cp "$FIXTURES/kernels.cu" .
    compile small kernels.cu
    compile large kernels.cu -DHELD=24
    gpu-inspect check --baseline base --update small.gpu
}

setup() {
    enter_sandbox
    cp -r "$BATS_FILE_TMPDIR"/work/{*.gpu,kernels.cu,base} .
}

passes() { succeeds gpu-inspect check --baseline base "$@"; }
is_refused() { fails gpu-inspect check --baseline base "$@"; }
rule() { printf '%s\n' "$@" >>base; }

@test "a baseline is sorted, and an update of the same build leaves it as it is" {
    assert_equal "$(grep ^kernel base | cut -d ' ' -f 2 | xargs)" \
        "damp histogram ops::scale<float> ops::scale<int> reverse"
    cp base before
    passes --update small.gpu
    cmp base before
    passes small.gpu
    assert_output "Passed: 5 kernels checked against base."
}

@test "only the kernel that got worse is named, with old and new values" {
    is_refused large.gpu
    assert_line --index 0 "reverse (kernels.cu:30, sm_90)"
    assert_line --index 1 --regexp '^  registers [0-9]+ -> [0-9]+$'
    refute_output --regexp 'histogram|damp|scale'
}

@test "a kernel that got better passes, unless it is pinned" {
    passes --update large.gpu
    passes small.gpu
    assert_line --partial "1 kernel changed without getting worse"
    rule "pin rev*"
    passes --update large.gpu
    is_refused small.gpu
    assert_line --regexp '^  registers '
}

@test "a pin notices other code with the same figures, in a cubin and in PTX alone" {
    sed -i 's/1\.0f/3.0f/' kernels.cu
    compile other kernels.cu
    passes other.gpu
    rule "pin reverse"
    for _ in cubin ptx; do
        passes --update small.gpu
        is_refused other.gpu
        assert_line --index 1 "  it is pinned, and its code changed"
        rm -f ./*.gpu/*/*.cubin
    done
}

@test "the last tolerance that covers a kernel counts" {
    rule "tolerance code_bytes 900%" "tolerance registers 40"
    passes large.gpu
    rule "tolerance registers 1 reverse sm_80"
    passes large.gpu
    rule "tolerance registers 1 reverse"
    is_refused large.gpu
}

@test "a budget holds even through an update, which keeps rules and comments" {
    rule "# no local memory" "budget stack_bytes 0" "budget tensor_instructions 1 damp"
    is_refused --update small.gpu
    assert_line "  stack_bytes 128 is over its budget of 0"
    assert_line "  tensor_instructions 0 is under its budget of 1"
    grep -qx "# no local memory" base
    is_refused small.gpu
}

@test "PTX instructions can be required and forbidden" {
    rule "require bar.sync damp" "forbid ld.local ops::scale" "forbid ld.local.v4"
    without_nvdisasm 0 check --baseline base small.gpu
    rule "forbid mul.f64" "require st.shared reverse"
    is_refused small.gpu
    assert_line --index 0 --regexp '^damp '
    assert_line --index 1 --regexp '^  has mul.f64, which line [0-9]+ of the baseline forbids'
    assert_line --index 3 --regexp '^  lacks st.shared, '
    assert_line --partial "2 failures"
}

@test "so can SASS instructions, which never pass unchecked" {
    rule "require BAR.SYNC damp" "forbid LD" "forbid LDG.128 reverse"
    without_nvdisasm 1 check --baseline base small.gpu
    assert_output --partial cuda-nvdisasm
    require_command nvdisasm
    passes small.gpu
    rule "forbid STL"
    is_refused small.gpu
    assert_line --index 0 --regexp '^histogram '
}

@test "a SASS rule over several dumps holds each to its own code" {
    require_command nvdisasm
    assemble 90 "$FIXTURES/mix.ptx" small.gpu
    assemble 80 "$FIXTURES/mix.ptx" small.gpu
    rule "forbid DMUL damp" "require HMMA arithmetic" "forbid HMMA memory"
    is_refused --update small.gpu
    assert_line --index 1 --regexp '^damp '
    assert_line --partial "1 failure."
}

@test "a rule that covers no kernel fails" {
    rule "budget registers 64 misspelt"
    is_refused small.gpu
    assert_output --partial "this rule covers no kernel"
}

@test "a missing kernel, a new kernel and a lost cubin all fail" {
    sed -i 's/^kernel damp/kernel calm/' base
    is_refused small.gpu
    assert_line "  is new: the baseline does not have it"
    assert_line "calm (kernels.cu, sm_90)"
    assert_line "  is missing: the dumps do not have it"
    passes --update small.gpu
    rm small.gpu/*/*.cubin
    is_refused small.gpu
    assert_line --regexp '^  registers [0-9]+ -> -$'
}

@test "no dumps, the remains of a failed build or no baseline never pass" {
    mkdir empty
    cp base before
    is_refused --update empty
    cmp base before
    rm large.gpu/*/*.codegen.bc
    is_refused --update large.gpu
    assert_output --partial "left from an earlier build"
    rm base
    is_refused small.gpu
    assert_output --partial "the baseline base does not exist; make it with --update"
    touch base
    is_refused small.gpu
}

@test "a damaged baseline is refused at its line, and an update does not replace it" {
    cp base whole
    for damage in '1s/1/2/|base:1: this gpu-inspect reads version 1' '1d|base:1: this is no baseline' \
        '3s/^/<<<<<<< ours/|base:3: a merge conflict' '3s/^/budget regs 3/|base:3: '\''regs'\'' is no figure' \
        '3s/^/budget registers -3/|no whole number' '3s/^/pin "a/|quotation mark' \
        '3s/^/tolerance loads 1/|give it a budget' '3s/^/forbid (/|is no instruction' \
        's/ registers=[0-9]*//|lacks registers=N' "\$d|cut short" 's/^kernel damp/kernel histogram/|twice'; do
        sed "${damage%|*}" whole | tee damaged >base
        is_refused small.gpu
        assert_output --partial "${damage#*|}"
        is_refused --update small.gpu
        cmp base damaged
    done
}

@test "a baseline that is cut anywhere before its last figure fails" {
    cp base whole
    size=$(stat -c %s whole) RANDOM=6
    for ((round = 0; round < 25; round++)); do
        head -c $((RANDOM % (size - 2))) whole >base
        is_refused small.gpu
    done
}

@test "version 1 is read, also with CRLF and a BOM, and a toolchain change is named" {
    assemble 75 "$FIXTURES/mix.ptx" mix.gpu
    write mix.gpu/sm_90/nothing.ptx.ptx '.version 7.8' '.target sm_90' '.entry nothing() { ret; }'
    cp "$FIXTURES/version-1.baseline" base
    passes mix.gpu
    assert_line --index 0 --regexp '^The toolchain changed from ptxas 11.8.89 to ptxas 1[23]\.'
    expected=$output
    sed -i 's/$/\r/; 1s/^/\xEF\xBB\xBF/' base
    passes mix.gpu
    assert_output "$expected"
}

@test "any name survives a baseline, as do twins from two builds" {
    mkdir one two
    cp -r small.gpu one
    cp -r small.gpu two
    for name in '#hash' "it's \"so\"" " a=b \$c\\" é; do
        cp small.gpu/sm_90/kernels.cu.cubin "one/small.gpu/sm_90/$name.cubin"
    done
    passes --update one two
    passes one two
    assert_output --partial "30 kernels checked"
}

@test "branches that change neighbouring kernels merge" {
    sed '/^kernel damp/{n;s/registers=[0-9]*/registers=91/}' base >ours
    sed '/^kernel histogram/{n;s/registers=[0-9]*/registers=92/}' base >theirs
    succeeds diff3 --merge ours base theirs
    assert_output --regexp 'registers=91.*registers=92'
}

@test "JUnit and GitHub annotations carry the failure" {
    rule "budget registers 1 ops::scale<int>"
    is_refused --junit out/report.xml --github large.gpu
    assert_line --regexp '^::error file=kernels.cu,line=30,title=reverse \[sm_90\]::registers .*%0Acode'
    assert_line --partial 'title=ops%3A%3Ascale<int> '
    succeeds xmllint --xpath 'concat(count(//testcase), " ", //testsuite/@failures, " ",
        //testcase[failure]/@name)' out/report.xml
    assert_output "5 2 ops::scale<int> [sm_90]"
    is_refused --junit out/report.xml absent
    [[ ! -e out/report.xml ]]
}

@test "add_gpu_dump_test fails on a new local array, and passes once that is accepted" {
    project C <<<'enable_testing()
        add_gpu_library(app KERNELS pick.c ARCHITECTURES 90)
        add_gpu_dump_test(app BASELINE "bäse lines/app")'
    kernel pick.c 'out[1]'
    configure_and_build
    exits 8 ctest --test-dir build --output-on-failure
    assert_output --partial "<target>-accept"
    build --target app-accept
    succeeds ctest --test-dir build --no-tests=error
    write pick.c '#include <gpu_kernel.h>' 'GPU_KERNEL void pick(int *out) {' \
        'int own[40] = {0}; for (int i = 0; i < out[2]; i++) own[out[i]]++; *out = own[out[1]]; }'
    build
    exits 8 ctest --test-dir build --output-on-failure
    assert_line "  stack_bytes 0 -> 160"
    grep -q '<failure' build/app-dumps.xml
    build --target app-accept
    succeeds ctest --test-dir build

    succeeds gpu-inspect time build
    assert_line --regexp '^( +[0-9.]+){6} +- +- +- +pick.c$'
    assert_line --regexp '^( +[0-9.]+){3} +[0-9.-]+ +pick \(pick.c:2, sm_90\)$'
}

@test "the commands of both CI templates gate a project and write its report" {
    project C <<<'enable_testing()
        add_gpu_library(app KERNELS one.c ARCHITECTURES 90)
        add_gpu_dump_test(app BASELINE app.baseline)'
    kernel one.c
    configure
    build --target app-accept
    for template in "$ROOT"/templates/ci/*.yml; do
        rm -f kernels.html
        grep -E '^ +(cmake|ctest|gpu-inspect|head) ' "$template" >job
        GITHUB_STEP_SUMMARY=summary succeeds bash -e job
        assert_output --partial "100% tests passed"
        [[ -s kernels.html ]]
    done
    grep -q '| one |' summary
}

@test "add_gpu_dump_test follows the configuration, and takes a target built by the launcher" {
    # shellcheck disable=SC2016
    project CUDA <<<'enable_testing()
        add_gpu_library(staged OBJECT KERNELS one.c)
        add_library(launched two.cu)
        foreach(target staged launched)
          add_gpu_dump_test(${target} BASELINE ${target}-$<CONFIG>)
        endforeach()'
    kernel one.c
    kernel two.cu
    GENERATOR="Ninja Multi-Config" configure -DCMAKE_CUDA_ARCHITECTURES=90 \
        -DCMAKE_CUDA_COMPILER_LAUNCHER=gpu-nvcc -DCMAKE_CUDA_COMPILER_FORCED=ON
    build --config Release --target staged-accept launched-accept
    grep -qx 'kernel one one.c sm_90' staged-Release
    grep -qx 'kernel two two.cu sm_90' launched-Release
    succeeds ctest --test-dir build -C Release
    exits 8 ctest --test-dir build -C Debug
}

@test "add_gpu_dump_test needs its baseline" {
    project C <<<'add_gpu_library(app KERNELS one.c)
        add_gpu_dump_test(app)'
    kernel one.c
    refused "write add_gpu_dump_test(app BASELINE <file>)" -DCMAKE_CUDA_ARCHITECTURES=90
}
