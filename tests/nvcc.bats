#!/usr/bin/env bats
# gpu-nvcc.

load helpers/stages

setup() {
    enter_sandbox
    export GPU_STAGES_STRICT=1
    write main.cu '#include <cstdio>' '__global__ void k(int *p) { *p = 7001; }' \
        'int main(int count, char **) { if (count > 1) k<<<1, 1>>>(0); puts("ran"); }'
}

dumps() {
    find "$1" -regex '.*\.\(bc\|ptx\|cubin\)' -printf '%P\n' | sort | xargs
}

@test "it writes the object, the depfile and the dumps" {
    succeeds gpu-nvcc nvcc -forward-unknown-to-host-compiler -O2 -MD -MT the.o -MF out/main.d \
        '--generate-code=arch=compute_90,code=[sm_90]' -gencode arch=compute_80,code=compute_80 \
        -x cu -c main.cu -o out/main.o
    assert_output ''
    assert_equal "$(dumps out/main.o.gpu)" "$(echo sm_80/main.cu.{codegen.bc,linked.bc,optimized.bc,ptx} \
        sm_90/main.cu.{codegen.bc,cubin,linked.bc,optimized.bc,ptx})"
    grep -q '^the.o:' out/main.d
    nvcc -arch=sm_90 out/main.o -o program
    succeeds ./program
    assert_output ran
}

@test "it gives the same device code as the separate tools" {
    succeeds gpu-nvcc nvcc -arch=sm_90 --use_fast_math -cubin "$ROOT/tests/fixtures/edits/kernels.cu"
    to_cubin "$ROOT/tests/fixtures/edits/kernels.cu" --use_fast_math
    for stage in codegen.bc linked.bc optimized.bc ptx cubin; do
        cmp "out.$stage" "kernels.cubin.gpu/sm_90/kernels.cu.$stage"
    done
    cmp out.cubin kernels.cubin
}

@test "it compiles and links in one command, sources of one name included" {
    write other/main.cu '__global__ void other() {}' 'void launch() { other<<<1, 1>>>(); }'
    succeeds gpu-nvcc nvcc -arch=sm_90 main.cu other/main.cu -o program
    succeeds ./program
    assert_output ran
    grep -rq '\.entry _Z5otherv' program.gpu/sm_90
    grep -rq '\.entry _Z1kPi' program.gpu/sm_90
}

@test "one source can be built twice into a program of relocatable code" {
    write part.cu '__global__ void NAME() {}'
    succeeds gpu-nvcc nvcc -arch=sm_90 -dc -DNAME=a part.cu -o a.o
    succeeds gpu-nvcc nvcc -arch=sm_90 -dc -DNAME=b part.cu -o b.o
    succeeds gpu-nvcc nvcc -arch=sm_90 -rdc=true main.cu a.o b.o -o program
    succeeds ./program
}

@test "a comment reruns the front end alone, and still renews the object" {
    succeeds gpu-nvcc nvcc -arch=sm_90 -c main.cu
    touch -d yesterday main.o
    echo '// A comment.' >>main.cu
    succeeds gpu-nvcc nvcc -arch=sm_90 -c main.cu --show-commands
    assert_equal "$(grep -c '^+ .*\(clang\|ptxas -arch\) ' <<<"$output")" 2
    [[ ! main.cu -nt main.o ]]
}

@test "a dump that was edited is made again" {
    succeeds gpu-nvcc nvcc -arch=sm_90 -c main.cu
    cp main.o before.o
    sed -i s/7001/7002/ main.o.gpu/sm_90/main.cu.ptx
    succeeds gpu-nvcc nvcc -arch=sm_90 -c main.cu
    cmp before.o main.o
    grep -q 7001 main.o.gpu/sm_90/main.cu.ptx
}

@test "dumps of architectures that are no longer built go" {
    succeeds gpu-nvcc nvcc -arch=sm_80 -c main.cu
    succeeds gpu-nvcc nvcc -arch=sm_90 -c main.cu
    assert_equal "$(dumps main.o.gpu/sm_80)" ''
}

@test "a flag of nvcc's driver goes to nvcc itself, with one line and without old dumps" {
    succeeds gpu-nvcc nvcc -arch=sm_90 -c main.cu
    rm main.o
    GPU_STAGES_STRICT='' succeeds gpu-nvcc nvcc -arch=sm_90 -c main.cu --keep
    assert_output "gpu-nvcc: using nvcc: only nvcc's driver supports --keep"
    [[ -s main.o && -s main.ptx ]]
    assert_equal "$(dumps main.o.gpu)" ''
}

@test "a command that only preprocesses is nvcc's, silently" {
    echo '__global__ void k() {}' >k.cu
    succeeds gpu-nvcc nvcc -arch=sm_90 -M k.cu -o k.d
    refute_output
    grep -q cuda_runtime.h k.d
}

@test "a link named nvcc stands for gpu-nvcc and the next nvcc on PATH" {
    mkdir links
    ln -s "$(command -v gpu-nvcc)" links/nvcc
    echo '__global__ void k() {} int main() {}' >k.cpp
    PATH=$PWD/links:$PATH succeeds nvcc --version
    assert_output --partial 'Cuda compilation tools'
    PATH=$PWD/links:$PATH succeeds nvcc -arch=sm_90 -x cu k.cpp -o k
    succeeds ./k
    assert [ -e k.gpu/sm_90/k.cpp.ptx ]
    fails env PATH="$PWD/links" nvcc --version
    assert_output --partial "add the toolkit's bin folder"
}

@test "strict mode makes a flag that needs nvcc an error" {
    for flag in -ewp --keep; do
        fails gpu-nvcc nvcc -arch=sm_90 -c main.cu $flag
        assert_output --regexp '(--extensible-whole-program|--keep), and the fallback to nvcc is off'
        [[ ! -e main.o ]]
    done
}

@test "a command without a CUDA source is nvcc's, silently" {
    succeeds gpu-nvcc nvcc --version
    assert_output "$(nvcc --version)"
}

@test "another compiler's command is passed on" {
    GPU_STAGES_STRICT='' succeeds gpu-nvcc echo -c main.cu
    assert_output $'gpu-nvcc: using echo: echo is not nvcc\n-c main.cu'
}

@test "it takes a PyTorch extension's command line" {
    write main.cu '#include <cuda_fp16.h>' 'static_assert(sizeof ABI == 5, "");'
    succeeds gpu-nvcc nvcc --generate-dependencies-with-compile --dependency-output main.o.d \
        '-DABI="_gcc"' -isystem /usr/local/cuda/include -D__CUDA_NO_HALF_OPERATORS__ \
        --expt-relaxed-constexpr --compiler-options "'-fPIC'" -std=c++17 \
        -gencode=arch=compute_90,code=compute_90 -gencode=arch=compute_90,code=sm_90 -c main.cu -o main.o
    grep -q cuda_fp16.h main.o.d
}

@test "flags count from nvcc's variables and option files" {
    write main.cu 'static_assert(A + B + C == 6, "");'
    write flags '-DB=2 "-I/no where"'
    NVCC_PREPEND_FLAGS=-DA=1 NVCC_APPEND_FLAGS=-DC=3 \
        succeeds gpu-nvcc nvcc -arch=sm_90 --options-file flags -ptx main.cu
    grep -q '^.target sm_90' main.ptx
}

@test "Make gets its jobserver's tokens back" {
    # shellcheck disable=SC2016
    write Makefile 'all:' $'\t+gpu-nvcc nvcc -arch=sm_90 -c "$(SOURCE)"'
    succeeds make -s -j3 "SOURCE=$ROOT/tests/fixtures/edits/kernels.cu"
    assert_output ''
}

@test "the manual lists the flags as the tool does" {
    succeeds gpu-nvcc --help
    table=${output#*"These are special:"$'\n'}
    [[ $table == *-dlto* && $(<"$ROOT/docs/nvcc.md") == *"$table"* ]]
}

@test "an nvcc that does not exist is an error" {
    fails gpu-nvcc /no/such/nvcc -c k.cu
    assert_output --partial 'there is no program /no/such/nvcc'
}
