#!/usr/bin/env bats
# The versions of the host compiler, CMake and Ninja that a user's project may bring.

load helpers/common
load helpers/cmake

# select_gcc MAJOR_VERSION: sets $host_compiler, or skips the test.
select_gcc() {
    for host_compiler in "g++-$1" g++; do
        [[ $($host_compiler -dumpversion 2>/dev/null | cut -d. -f1) != "$1" ]] || return 0
    done
    skip "needs GCC $1"
}

# build_and_run_with FLAG...: main.cu with $host_compiler's library, which is linked statically.
build_and_run_with() {
    GPU_STAGES_STRICT=1 succeeds gpu-nvcc nvcc -ccbin "$host_compiler" -arch=sm_90 "$@" -c main.cu
    assert_output ""
    succeeds "$host_compiler" -static-libstdc++ main.o -o program -L"$CUDA"/lib{64,} -lcudart_static
    succeeds ./program
}

assert_library_is_from_gcc() {
    select_gcc "$1"
    write main.cu '#include <array>' '#include <iostream>' \
        '__global__ void pick(int *p, std::array<int, 2> a) { *p = a.at(*p) + a[p[1]]; }' \
        'int main() { std::cout << "libstdc++ " << _GLIBCXX_RELEASE << std::endl; }'
    build_and_run_with --expt-relaxed-constexpr
    assert_output "libstdc++ $1"
    grep -q 'trap;' main.o.gpu/sm_90/main.cu.ptx
}

@test "GCC 12 can be the host compiler, and its library's bounds checks trap on the device" {
    assert_library_is_from_gcc 12
}

@test "GCC 16 can be the host compiler, and its library's bounds checks trap on the device" {
    assert_library_is_from_gcc 16
}

@test "C++23 builds on GCC 16's library, in host and device code" {
    select_gcc 16
    cat >main.cu <<'CUDA'
#include <expected>
#include <format>
#include <cstdio>
#include <utility>
enum class Error { NEGATIVE = 70001 };
struct Grid {
    int *cells;
    __device__ int &operator[](this Grid self, int row, int column) { return self.cells[row * 8 + column]; }
};
constexpr std::expected<int, Error> halve(int value) {
    if (value < 0) return std::unexpected(Error::NEGATIVE);
    return value / 2;
}
__global__ void k(Grid grid) {
    const auto half = halve(grid[1, 2]);
    grid[0, 0] = half ? *half : std::to_underlying(half.error());
}
int main() { std::puts(std::format("{} {}", __cplusplus / 100, *halve(14)).c_str()); }
CUDA
    build_and_run_with -std=c++23 --expt-relaxed-constexpr
    assert_output "2023 7"
    grep -q 70001 main.o.gpu/sm_90/main.cu.ptx
}

@test "a project that requires only CMake 3.25 builds, and then has nothing to do" {
    write main.cu '__global__ void k(int *p) { *p = 31; }' 'int main() { return 0; }'
    kernel fill.c 32
    write CMakeLists.txt 'cmake_minimum_required(VERSION 3.25)' 'project(old C CXX)' \
        'find_package(GpuStages REQUIRED)' 'add_gpu_executable(app main.cu KERNELS fill.c)'
    configure_and_build -DCMAKE_CUDA_ARCHITECTURES=90
    succeeds build/app
    assert_stores 31 build/app.gpu/sm_90/main.cu.ptx
    assert_stores 32 build/app.gpu/sm_90/fill.c.ptx
    assert_up_to_date
}

@test "the tools share a jobserver with Ninja 1.13, and return every token" {
    local ninja=${GPU_STAGES_JOBSERVER_NINJA:-ninja} tokens
    printf '%s\n' 1.13 "$("$ninja" --version)" | sort --check=quiet --version-sort || skip "needs Ninja 1.13"
    cp "$ROOT/tests/fixtures/edits/kernels.cu" .
    project <<<'add_gpu_pack(pack KERNELS kernels.cu ARCHITECTURES 80 90)'
    configure -DCMAKE_MAKE_PROGRAM="$(command -v "$ninja")"
    mkfifo jobserver
    exec {descriptor}<>jobserver
    printf abc >&"$descriptor"
    GPU_STAGES_CACHE_RESULTS=0 MAKEFLAGS="-j4 --jobserver-auth=fifo:$PWD/jobserver" \
        succeeds "$ninja" -C build
    assert_line --partial "Jobserver mode detected"
    read -r -t 0.2 -u "$descriptor" tokens || true
    assert_equal "$(fold -w 1 <<<"$tokens" | sort | xargs)" "a b c"
    assert_images build/pack.gpupack {sm,compute}_{80,90}
    assert_up_to_date
}
