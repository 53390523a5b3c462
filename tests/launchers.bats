#!/usr/bin/env bats
# <name>_kernels.h: its launchers and types, and what waits for it in a build.

load helpers/common
load helpers/cmake

COMPILERS=('cc -x c -std=c99' 'clang-22 -x c -std=c17' 'c++ -x c++ -std=c++11')

# make_header SOURCE...: writes k.h.
make_header() {
    local source arguments=()
    for source in "$@"; do
        succeeds gpu-ir-gen --stage interface --arch 90 -o "$source.interface" "$source"
        arguments+=(--source "$source" "$source.interface")
    done
    succeeds gpu-pack header --name k -o k.h "${arguments[@]}"
}

# compiles STATUS STATEMENTS [FLAG...]: in C and in C++. Only success is asked to be free of warnings.
compiles() {
    local compiler strict=()
    (($1)) || strict=(-Wall -Wextra -Wshadow -Wconversion -pedantic -Werror)
    printf '#include "k.h"\nvoid use(GpuPackLaunch l) { (void)l; %s }\n' "$2" >user.c
    for compiler in "${COMPILERS[@]}"; do
        # shellcheck disable=SC2086
        exits "$1" $compiler -fsyntax-only -I"$PREFIX/include" "${strict[@]}" "${@:3}" user.c
        (($1)) || assert_output ""
    done
}

launchers() {
    sed -nE 's/^static inline GpuPackStatus k_launch_(\w+).*/\1/p' k.h | sort | xargs
}

@test "a wrong count or type of arguments does not compile" {
    write a.c '#include <gpu_kernel.h>' '#include <stdint.h>' 'typedef struct { int n; } Box;' \
        'GPU_KERNEL void go(int64_t *N, const float *class, Box box) {}'
    make_header a.c
    local have='int64_t n = 0; float x = 0; k_Box box = {1};'
    compiles 0 "$have k_launch_go(l, &n, &x, box);" -DN=100
    for wrong in '&n, &x' '&x, &x, box' 'n, &x, box' '(const int64_t *)&n, &x, box' \
        '(uint64_t *)&n, &x, box' '&n, &x, 1'; do
        compiles 1 "$have k_launch_go(l, $wrong);"
    done
}

@test "namespaces, templates, overloads and namesakes each get a plain name" {
    write a.cu 'namespace ns { template <class T, int N> __global__ void scale(T *) {}' \
        'template __global__ void scale<float, -4>(float *); }' \
        'template <class... T> __global__ void pack(T... each) {}' \
        'template __global__ void pack(int, int);' \
        '__global__ void fill(int *) {} __global__ void fill(float *, char) {}' \
        '__global__ void twin() {}'
    write 'b??-é.c' '#include <gpu_kernel.h>' 'GPU_KERNEL void twin(void) {}'
    make_header a.cu 'b??-é.c'
    assert_equal "$(launchers)" \
        "fill_float_p_char fill_int_p ns_scale_float_m4 pack_int_int twin_in_a_cu twin_in_b_m_c"
    compiles 0 'k_launch_pack_int_int(l, 1, 2); k_launch_twin_in_a_cu(l);'
}

@test "every kind of structure keeps the layout that it has on the GPU" {
    cat >a.cu <<'END'
#include <cuda.h>
struct Empty {};
struct Node { Node *next; int (*pick)(int); float (*rows)[4]; const char *const *names; };
struct __attribute__((packed)) Tight { char c; double d; short s; };
struct Bits { unsigned a : 3, b : 20; long after; unsigned c : 1; };
struct alignas(64) Wide { char c; };
class Hidden { int secret; public: float open; };
struct Child : Empty, Hidden { Empty e; Wide w[2]; union { int i; char c[9]; }; int restrict, open; };
struct Virtual { virtual __device__ void f() {} int x; };
struct Odd { __int128 big; _Float16 h; char16_t u; int Bits::*member; CUtensorMap map; int rest[]; };
enum class Small : unsigned char { one };
__global__ void all(Empty, Node, Tight, Bits, Child, Virtual *, Odd *, Small, float3, double2 &,
                    decltype(nullptr), struct Unknown *) {}
END
    make_header a.cu
    compiles 0 'k_Child c; c.w[1].c = 1; c.secret = 2; (void)c;'
    succeeds cat k.h
    assert_line "GPUPACK_ASSERT_FIELD(k_Tight, d, 1, 8);"
    assert_line "GPUPACK_ASSERT_FIELD(k_Bits, after, 8, 8);"
    assert_line "GPUPACK_ASSERT_SIZE(k_Child, 256);"
    assert_line "    const char *const *names;"
    assert_line "typedef GpuPackTensorMap k_CUtensorMap;"
}

@test "random structures keep their layout, in the header's types and in the program's own" {
    RANDOM=7
    local types=(char short int double 'float *') attributes=('' '' packed 'aligned(32)') own=()
    for s in {0..39}; do
        printf 'typedef %s __attribute__((%s)) {' "$( ((RANDOM % 5)) && echo struct || echo union)" \
            "${attributes[RANDOM % 4]}"
        for ((f = RANDOM % 4; f >= 0; f--)); do
            ((RANDOM % 6)) || printf ' unsigned b%d : %d;' "$f" $((RANDOM % 31 + 1))
            printf ' %s f%d[%d];' "${types[RANDOM % ${#types[@]}]}" "$f" $((RANDOM % 3 + 1))
        done
        echo " } S$s;"
        ((s > 8)) || types+=("S$s")
        own+=("-Dk_S$s=S$s")
    done >types.h
    write a.c '#include <gpu_kernel.h>' '#include "types.h"' \
        "GPU_KERNEL void go($(seq -s , 0 39 | sed -E 's/[0-9]+/S& *p&/g')) {}"
    make_header a.c
    assert_equal "$(grep -c ^GPUPACK_ASSERT_SIZE k.h)" 40
    compiles 0 ''
    compiles 0 '' -isystem . -include types.h "${own[@]}" -w
}

@test "a program's own type is held to the GPU's layout" {
    write a.c '#include <gpu_kernel.h>' 'struct Pair { int a; int b; };' \
        'GPU_KERNEL void go(struct Pair pair) {}'
    make_header a.c
    write same.h 'typedef struct { int a, b; } Mine;'
    write swapped.h 'typedef struct { int b, a; } Mine;'
    compiles 0 'Mine mine = {1, 2}; k_launch_go(l, mine);' -include same.h -Dk_Pair=Mine
    compiles 1 '' -include swapped.h -Dk_Pair=Mine
    assert_output --partial "a of k_Pair lies elsewhere on the GPU"
}

@test "an image gives the types that its symbols and its PTX tell" {
    printf '%s\n' '.version 8.0' '.target sm_90' \
        '.entry _Z4copyPKfPPi3Odd(.param .u64 a, .param .u64 b, .param .b8 c[3]) { ret; }' \
        '.entry plain(.param .u64 .ptr a, .param .f32 b, .param .u32 c, .param .u64 d) { ret; }' >k.ptx
    succeeds gpu-pack header --name k -o k.h --source k.ptx compute_90=k.ptx
    compiles 0 ''
    succeeds sed -nE 's/^ +(.*)argument\w*(,|\) \{)$/\1/p' k.h
    assert_equal "$(tr '\n' , <<<"$output")" \
        "const float *,int **,GpuPackArgument ,const void *,float ,int32_t ,GpuPackArgument ,"
    fails gpu-pack header --name k -o k.h --source k.ptx k.ptx
    assert_output --partial "k.ptx is not an interface"
}

@test "host sources wait for the header alone, and only a new signature recompiles them" {
    write a.c '#include <gpu_kernel.h>' 'GPU_KERNEL void go(int *out) { *out = 1; }'
    write lib/own.c '#include "lib_kernels.h"' 'int own(void) { return 0; }'
    write lib/CMakeLists.txt 'add_gpu_library(lib own.c KERNELS ../a.c ARCHITECTURES 90)'
    write main.c '#include "lib_kernels.h"' \
        'int main(void) { return lib_launch_go((GpuPackLaunch){0}, 0); }'
    project C <<'END'
add_subdirectory(lib)
add_executable(app main.c)
target_link_libraries(app PRIVATE lib)
END
    configure
    for object in CMakeFiles/app.dir/main.c.o lib/CMakeFiles/lib.dir/own.c.o; do
        succeeds ninja -C build -t commands "$object"
        assert_output --partial "gpu-pack header"
        refute_output --partial codegen.bc
    done
    succeeds ninja -C build
    sed -i 's/{ \*out = 1;/{\n struct Local { int n; } local = {2}; *out = local.n;/' a.c
    succeeds ninja -C build
    assert_output --partial Assembling
    refute_output --regexp 'Building C object|Writing lib_kernels.h'
    sed -i 's/int \*out/int *out, int more/' a.c
    fails ninja -C build
    assert_output --partial "too few arguments"
}

@test "the header follows the configuration, in unity builds and among libraries in a cycle" {
    write a.c '#include <gpu_kernel.h>' 'GPU_KERNEL void go(REAL *out) {}'
    write use.c '#include "one_kernels.h"' \
        'int USE(REAL *out) { return one_launch_go((GpuPackLaunch){0}, out); }'
    project C <<'END'
set(CMAKE_UNITY_BUILD ON)
add_compile_definitions(REAL=$<IF:$<CONFIG:Debug>,double,float> USE=$<TARGET_PROPERTY:NAME>)
add_gpu_library(one STATIC use.c KERNELS a.c ARCHITECTURES 90-virtual)
add_library(two STATIC use.c)
target_link_libraries(one PUBLIC two)
target_link_libraries(two PUBLIC one)
END
    GENERATOR='Ninja Multi-Config' configure
    for pair in Debug:double Release:float Debug:double; do
        build --config "${pair%:*}"
        succeeds grep "${pair#*:} \*out_" build/one.gpu/include/one_kernels.h
    done
}

@test "each configuration has its own header, which a source of the same target waits for" {
    project C <<<'add_gpu_executable(app main.c KERNELS fill.c ARCHITECTURES 90)
        target_compile_definitions(app PRIVATE $<IF:$<CONFIG:Debug>,ELEMENT=int,ELEMENT=float>)'
    write fill.c '#include <gpu_kernel.h>' 'GPU_KERNEL void fill(ELEMENT *out) { *out = 1; }'
    write main.c '#include "app_kernels.h"' 'int main(void) { return 0; }'
    GENERATOR="Ninja Multi-Config" configure
    build --config Debug
    build --config Release
    assert_up_to_date --config Debug
    grep -q 'int[0-9_t]* \*out_' build/app.gpu/Debug/include/app_kernels.h
    grep -q 'float \*out_' build/app.gpu/Release/include/app_kernels.h
}
