#!/usr/bin/env bats
# The settings that the tools take from `nvcc --dryrun` and from the host compiler.

load helpers/common
load helpers/cmake
load helpers/fallback

setup() {
    enter_sandbox
    export GPU_STAGES_STRICT=1
}

@test "random command lines give nvcc's macros, headers, images, depfiles, files and exit status" {
    require_command cuobjdump
    succeeds "$ROOT/tests/fuzz/random-nvcc-commands" 1 5
    assert_output --regexp '^5 command lines, [1-5] compiled, 0 differ$'
}

@test "a wrapper script's flags reach gpu-nvcc, CMake and gpu-options" {
    write_script site/nvcc "exec '$CUDA/bin/nvcc' -DVALUE=4101 \"\$@\""
    kernel k.cu VALUE
    succeeds gpu-nvcc site/nvcc -arch=sm_90 -ptx k.cu
    assert_stores 4101 k.ptx
    project <<<'add_gpu_pack(p KERNELS k.cu ARCHITECTURES 90)'
    configure_and_build -DCMAKE_CUDA_COMPILER="$PWD/site/nvcc"
    assert_stores 4101 build/p.gpu/sm_90/k.cu.ptx
    succeeds gpu-options -o flags --nvcc site/nvcc
    grep -q VALUE=4101 flags.device.rsp
}

@test "an nvcc whose name has a version suffix is used as nvcc" {
    write_script site/nvcc-13.0 "exec '$CUDA/bin/nvcc' -DVALUE=4102 \"\$@\""
    kernel k.cu VALUE
    GPU_STAGES_STRICT=1 succeeds gpu-nvcc site/nvcc-13.0 -arch=sm_90 -ptx k.cu
    assert_stores 4102 k.ptx
}

@test "the C++ library is that of nvcc's host compiler, not of the g++ on PATH" {
    local version
    version=$("$(get_nvcc_host_compiler)" -dumpversion)
    write k.cu "static_assert(_GLIBCXX_RELEASE == ${version%%.*});"
    succeeds gpu-nvcc nvcc -arch=sm_90 -c k.cu
}

@test "one dry run serves sources with other definitions, until the wrapper script changes" {
    write_script site/nvcc '# A comment.' "exec env UNUSED=1 '$CUDA/bin/nvcc' -DBASE=4200 \"\$@\""
    kernel k.cu 'BASE + OWN'
    succeeds gpu-nvcc site/nvcc -arch=sm_90 -DOWN=1 -ptx k.cu
    succeeds gpu-nvcc site/nvcc -arch=sm_90 -DOWN=2 -ptx k.cu --show-commands
    assert_equal "$(count_commands 'nvcc|g\+\+|gcc')" 0
    assert_stores 4202 k.ptx
    sed -i s/4200/4300/ site/nvcc
    succeeds gpu-nvcc site/nvcc -arch=sm_90 -DOWN=2 -ptx k.cu
    assert_stores 4302 k.ptx
}

@test "a wrapper script that reads a file or a variable is followed when that changes" {
    write_script reading/nvcc "exec '$CUDA/bin/nvcc' \$(cat site.flags) \"\$@\""
    write_script plain/nvcc "exec '$CUDA/bin/nvcc' \$SITE_FLAGS \"\$@\""
    kernel k.cu VALUE
    for value in 4401 4402; do
        echo "-DVALUE=$value" >site.flags
        succeeds gpu-nvcc reading/nvcc -arch=sm_90 -ptx k.cu
        assert_stores $value k.ptx
        SITE_FLAGS=-DVALUE=1$value succeeds gpu-nvcc plain/nvcc -arch=sm_90 -ptx k.cu
        assert_stores 1$value k.ptx
    done
}

@test "a flag that only GCC has is dropped if it changes no behaviour, and else needs nvcc" {
    kernel k.cu
    succeeds gpu-nvcc nvcc -arch=sm_90 -ptx k.cu \
        -Xcompiler -fno-canonical-system-headers,-fvect-cost-model=cheap,-fno-tree-pta,-gstatement-frontiers
    for flag in -fabi-version=11 -fsingle-precision-constant; do
        fails gpu-nvcc nvcc -arch=sm_90 -ptx k.cu -Xcompiler $flag
        assert_output --partial "the stages do not support $flag"
    done
}

@test "-o - writes to standard output, and /dev/null leaves its dumps in the current directory" {
    kernel k.cu 4501
    gpu-nvcc nvcc -arch=sm_90 -ptx k.cu -o - >printed.ptx
    assert_stores 4501 printed.ptx
    assert [ ! -e ./- ]
    succeeds gpu-nvcc nvcc -arch=sm_90 -cubin k.cu -o /dev/null
    assert [ -s k.cubin.gpu/sm_90/k.cu.cubin ]
}

@test "dumps and the default cache stay out of git status" {
    unset GPU_STAGES_CACHE_DIR
    kernel k.cu
    git init -q . && echo '*.ptx' >.gitignore && git add .
    succeeds gpu-nvcc --frontend nvcc nvcc -arch=sm_90 -ptx k.cu
    assert [ -d .gpu-cache ] && assert [ -d k.ptx.gpu ]
    assert_equal "$(git ls-files --others --exclude-standard)" ''
}

@test "a flag that a shell would expand goes to nvcc itself" {
    # shellcheck disable=SC2016
    local flag='-DVALUE=$FROM_SHELL'
    kernel k.cu VALUE
    FROM_SHELL=4601 GPU_STAGES_STRICT='' succeeds gpu-nvcc nvcc -arch=sm_90 "$flag" -ptx k.cu
    assert_output --partial 'which nvcc has a shell expand'
    assert_stores 4601 k.ptx
}
