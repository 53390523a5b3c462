#!/usr/bin/env bats
# The nvcc pipeline and the fallback to it, under gpu-nvcc.

load helpers/common
load helpers/fallback

setup() {
    enter_sandbox
    write value.h '#define VALUE 7001'
    write main.cu '#include "value.h"' '#include <cstdio>' \
        'namespace { __global__ void first(int *p) { *p = VALUE; } }' \
        '__global__ void second(float *p) { p[threadIdx.x] *= 3; }' \
        'int main(int count, char **) { if (count > 1) first<<<1, 1>>>(0); printf("%d\n", VALUE); }'
}

@test "--frontend nvcc gives nvcc's own PTX, cubins and fatbin, and an object that links" {
    local flags=(-gencode 'arch=compute_80,code=sm_86' -arch=sm_90 -O2 -c main.cu)
    mkdir kept
    nvcc "${flags[@]}" --keep --keep-dir kept -o expected.o
    succeeds gpu-nvcc --frontend nvcc nvcc "${flags[@]}"
    assert_output ''
    cmp kept/main.compute_80.ptx main.o.gpu/sm_80/main.cu.ptx
    cmp kept/main.compute_80*.cubin main.o.gpu/sm_86/main.cu.cubin
    cmp kept/main.compute_90*.cubin main.o.gpu/sm_90/main.cu.cubin
    for object in expected main; do objcopy -O binary -j .nv_fatbin $object.o $object.fatbin; done
    cmp expected.fatbin main.fatbin
    nvcc -arch=sm_90 main.o -o program
    succeeds ./program
    assert_output 7001
    succeeds gpu-inspect report main.o.gpu
    assert_output --partial second
}

@test "a source that clang rejects falls back with one line, and is cached until a header changes" {
    echo "$ONLY_FOR_NVCC" >>main.cu
    succeeds gpu-nvcc nvcc -arch=sm_90 -MD -c main.cu
    assert_fallback_line main.cu 'main.cu:6:[0-9]+: .*constant'
    assert_equal "$(echo main.o.gpu/sm_90/*)" "$(echo main.o.gpu/sm_90/main.cu.{cubin,ptx})"
    grep -q value.h main.d
    mv main.o first.o
    succeeds gpu-nvcc nvcc -arch=sm_90 -MD -c main.cu --show-commands
    assert_fallback_line main.cu constant
    assert_equal "$(count_commands 'g\+\+|gcc|cicc|cudafe\+\+|ptxas')" 0
    cmp first.o main.o
    write value.h '#define VALUE 7002'
    succeeds gpu-nvcc nvcc -arch=sm_90 main.cu -o program
    succeeds ./program
    assert_output 7002
}

@test "a failure of clang is not repeated by the next compilation of the same source" {
    echo "$ONLY_FOR_NVCC" >>main.cu
    export GPU_STAGES_THREADS=1
    succeeds gpu-nvcc nvcc -arch=sm_90 -ptx main.cu
    succeeds gpu-nvcc nvcc -arch=sm_90 -ptx main.cu --show-commands
    assert_equal "$(count_commands .)" 0
    GPU_STAGES_STRICT=1 fails gpu-nvcc nvcc -arch=sm_90 -ptx main.cu
    assert_output --partial 'main.cu:6:'
}

@test "an edit to host code under --frontend nvcc runs no ptxas, and a comment not even cicc" {
    succeeds gpu-nvcc --frontend nvcc nvcc -arch=sm_90 -c main.cu
    echo '// A comment.' >>main.cu
    succeeds gpu-nvcc --frontend nvcc nvcc -arch=sm_90 -c main.cu --show-commands
    assert_equal "$(count_commands 'cicc|cudafe\+\+|ptxas')" 0
    sed -i 's/count > 1/count > 2/' main.cu
    succeeds gpu-nvcc --frontend nvcc nvcc -arch=sm_90 -c main.cu --show-commands
    assert_equal "$(count_commands cicc) $(count_commands ptxas)" '1 0'
}

@test "a source without external definitions gives the same object with and without the cache" {
    [[ $(nvcc --version) == *'release 13'* ]] || skip "needs CUDA 13, whose module ids take a seed"
    write local.cu 'namespace { __global__ void k() {} }' 'inline void launch() { k<<<1, 1>>>(); }'
    succeeds gpu-nvcc --frontend nvcc nvcc -arch=sm_90 -g -c local.cu
    mv local.o first.o
    GPU_STAGES_CACHE_RESULTS=0 succeeds gpu-nvcc --frontend nvcc nvcc -arch=sm_90 -g -c local.cu
    cmp first.o local.o
}

@test "a flag that the stages lack falls back, and its auxiliary files are written each time" {
    for _ in 1 2; do
        rm -f main.gcno
        succeeds gpu-nvcc nvcc -arch=sm_90 -Xcompiler --coverage -c main.cu
        assert_fallback_line main.cu 'do not support --coverage'
        assert [ -s main.gcno ]
    done
    assert_embeds main.o main.o.gpu/sm_90/main.cu.cubin
}

@test "link-time optimisation goes through the nvcc pipeline, and gives nvcc's fatbin" {
    succeeds gpu-nvcc nvcc -arch=sm_90 -dlto -dc main.cu
    assert_fallback_line main.cu dlink-time-opt
    nvcc -arch=sm_90 -dlto -dc main.cu -o expected.o
    for object in expected main; do objcopy -O binary -j __nv_relfatbin $object.o $object.fatbin; done
    assert [ -s main.fatbin ]
    cmp expected.fatbin main.fatbin
}

@test "a misspelt name or a missing semicolon is reported once, without nvcc's front end" {
    local edit
    for edit in 's/threadIdx/threadIndex/' 's/^int main.*/int value = 1\n&/' \
        's/^int main.*/template <class T> T get() { return misspelt; }\nint value = get<int>();/'; do
        sed "$edit" main.cu >typo.cu
        exits 2 gpu-nvcc nvcc -arch=sm_90 -c typo.cu --show-commands
        assert_equal "$(count_commands 'cicc|cudafe\+\+')" 0
        output=$(grep -v '^[+#]' <<<"$output")
        assert_equal "$(grep -c '^typo.cu:[45]:[0-9]*: error' <<<"$output")" 1
        refute_output --regexp 'nvcc|gpu_stages'
    done
    fails gpu-nvcc nvcc -arch=sm_90 -ptx typo.cu --show-commands
    assert_equal "$(count_commands cicc)" 0
}

@test "any other error is reported once, by nvcc" {
    echo 'int *pointer = 1.5;' >>main.cu
    exits 2 gpu-nvcc nvcc -arch=sm_90 -c main.cu
    assert_equal "$(grep -c 'error:' <<<"$output")" 1
    assert_line --index 0 --partial 'main.cu(6): error: a value of type "double"'
    refute_output --partial 'using nvcc'
    assert [ ! -e main.o ]
}

@test "a name that only nvcc sees declared is not taken for a typo" {
    printf '%s\n' '#ifndef __GPU_STAGES__' 'int only_for_nvcc;' '#endif' \
        'int get() { return only_for_nvcc; }' >>main.cu
    succeeds gpu-nvcc nvcc -arch=sm_90 -c main.cu
    assert_fallback_line main.cu "undeclared identifier 'only_for_nvcc'"
}

@test "an error under a standard that nvcc lacks is clang's" {
    echo 'int *pointer = 1.5;' >>main.cu
    fails gpu-nvcc nvcc -arch=sm_90 -std=c++26 -ptx main.cu
    assert_output --partial "main.cu:6:6: error: cannot initialize"
}

@test "a killed clang is an error, and no reason to fall back" {
    write_script killed-clang "[ \"\$1\" != -Qunused-arguments ] || kill -9 \$\$" 'exec clang-22 "$@"'
    fails gpu-nvcc nvcc -arch=sm_90 --clang "$PWD/killed-clang" -ptx main.cu
    assert_output --partial 'was ended by a signal'
    assert [ ! -e main.ptx ]
}
