#!/usr/bin/env bats
# nvcc's dialect through clang. What it does on a GPU is in gpu/dialect.

# Bats's run sets these.
# shellcheck disable=SC2154

load helpers/common

# strictly ARGUMENT...: nvcc's command line through the stages, never through nvcc.
strictly() {
    succeeds env GPU_STAGES_STRICT=1 gpu-nvcc nvcc -arch="sm_${ARCH:-90}" "$@"
}

# Each of these takes flags, and reads a.cu from its input.
ptx_of() {
    cat >a.cu
    strictly -ptx a.cu "$@"
    run cat a.ptx
}

builds() {
    cat >a.cu
    strictly -c a.cu "$@"
}

is_refused() {
    cat >a.cu
    fails gpu-ir-gen --stage "$1" --arch 90 "${@:2}" -o a.bc a.cu
}

links_and_runs() {
    succeeds nvcc a.o "$@" -o a
    succeeds ./a
}

@test "every built-in that nvcc's headers declare is defined" {
    "$ROOT/tests/dialect/list-builtins" 90 >a.cu
    (($(grep -c ^CALL a.cu) > 500))
    strictly -cubin -std=c++17 -w a.cu
}

@test "the oldest and newest standards take the prelude, without a warning" {
    for standard in 11 20; do
        builds -std=c++$standard -Xcompiler -Wall,-Wextra <<'CUDA'
#pragma nv_diag_suppress 177
static __device__ int unused() {
#ifdef __CUDA_ARCH__
    return 1;
#endif
}
__global__ void k(cudaTextureObject_t t, float *p) { *p = tex2D<float>(t, 1, 2) + sqrt(*p); }
CUDA
        refute_output
    done
}

@test "both halves have nvcc's macros and implicit includes, and not cuda.h" {
    builds -rdc=true --extended-lambda --expt-relaxed-constexpr <<'CUDA'
#if !__NVCC__ || !__CUDACC_RDC__ || !__CUDACC_EXTENDED_LAMBDA__ || !__CUDACC_RELAXED_CONSTEXPR__
#error missing
#elif defined(__CUDA__) || !__GPU_STAGES__
#error libraries would take the paths for clang
#endif
static_assert(__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10 == CUDART_VERSION, "");
struct CUresult {};
std::function<int(int)> lower = tolower;
std::pair<time_t, double> pair(INT_MAX, M_PI);
CUDA
}

@test "the prelude and the device's runtime API need no repair" {
    echo '__global__ void k() { k<<<1, 1>>>(); cudaGetLastError(); }' >a.cu
    printf '#!/bin/sh\nclang-22 "$@" || echo "$*" >>failures\n' >clang
    chmod +x clang
    for stage in device host; do
        succeeds gpu-ir-gen --clang "$PWD/clang" --stage $stage --arch 90 -rdc=true -o a.bc a.cu
    done
    assert [ ! -e failures ]
}

@test "an a architecture is specific and an f architecture is a family" {
    nvcc --list-gpu-arch | grep -q compute_121 || skip "needs CUDA 12.9"
    local source='#ifdef __CUDA_ARCH_FEAT_SM120_ALL
        __device__ int specific = __CUDA_ARCH_SPECIFIC__;
        #endif
        __device__ int family = __CUDA_ARCH_FAMILY_SPECIFIC__;'
    ARCH=120a ptx_of <<<"$source"
    assert_output --partial "specific = 1200"
    ARCH=120f ptx_of <<<"$source"
    assert_output --partial "family = 1200"
    refute_output --partial "specific ="
}

@test "the host has CUDA's mathematical functions and overloads" {
    builds <<'CUDA'
static_assert(std::is_same<decltype(min(1, 2U)), unsigned>::value, "");
static_assert(std::is_same<decltype(rsqrt(1.0F)), float>::value, "");
int main(int one, char **) {
    return !(max(one, 0.5F * one > 0 ? 3 : 0) == 3 && rsqrt(4.0 * one) == 0.5 && isfinite(1.0F * one));
}
CUDA
    links_and_runs
}

@test "built-in variables have nvcc's types and stay in registers" {
    ptx_of <<'CUDA'
__device__ unsigned area(const dim3 &d) { return d.x * d.y; }
__global__ void k(unsigned *p) { auto t = threadIdx; t.z++; *p = t.z + area(gridDim) + warpSize; }
CUDA
    assert_output --partial %tid.z
    assert_output --partial %nctaid.y
    refute_output --regexp 'local|threadIdx|warpSize'
}

@test "atomics are relaxed, and keep their scope and sign" {
    ptx_of <<'CUDA'
__global__ void k(unsigned *p) { p[1] = atomicCAS(p, 1, 2) + atomicMax_block(p, 3U) + atomicAdd_system(p, 4U); }
CUDA
    assert_output --partial atom.cta.max.u32
    assert_output --partial atom.sys.add.u32
    refute_output --regexp 'fence|membar|acquire'
}

@test "kernel attributes reach the PTX, with template arguments too" {
    ptx_of <<'CUDA'
template <int N> __global__ void __cluster_dims__(N, 2) __maxnreg__(10 * N) k() {}
template __global__ void k<4>();
CUDA
    assert_output --partial ".reqnctapercluster 4, 2, 1"
    assert_output --partial ".maxnreg 40"
}

@test "a kernel attribute leaves no line number in the bitcode" {
    echo '__global__ void __maxnreg__(40) k() {}' >a.cu
    succeeds gpu-ir-gen --arch 90 -o before.bc a.cu
    sed -i '1i // A comment.' a.cu
    succeeds gpu-ir-gen --arch 90 -o after.bc a.cu
    succeeds cmp before.bc after.bc
}

@test "a managed variable is managed in both halves" {
    builds <<<'__managed__ int v[4]; int get(bool b) { return b ? v[1] : v[2]; }'
    succeeds grep -F '.attribute(.managed)' a.o.gpu/sm_90/a.cu.ptx
    succeeds nm a.o
    assert_output --partial "U __cudaRegisterManagedVar"
    refute_output --partial "U __cudaRegisterVar"
}

@test "a managed variable in a precompiled header can be written" {
    printf '#include <vector>\nstatic __managed__ int count;\n' >count.h
    ptx_of <<'CUDA'
#include "count.h"
#include <map>
__global__ void k() { count++; }
CUDA
    assert_output --regexp 'attribute\(\.managed\).*st\.global'
}

@test "static variables stay within the host's reach, though only the host half uses them" {
    for relocatable in false true; do
        builds -rdc=$relocatable <<'CUDA'
static __device__ int written;
static __constant__ int read;
__global__ void k() { written = read; }
#ifndef __CUDA_ARCH__
void copy(int *p) { cudaMemcpyToSymbol(read, p, 4), cudaMemcpyFromSymbol(p, written, 4); }
#endif
CUDA
        succeeds grep -oP '^\.(const|global) .* \K\w+' a.o.gpu/sm_90/a.cu.ptx
        assert_equal "${#lines[@]}" 2
        # The host's registration has each name as a string.
        objcopy -O binary -j '.rodata*' a.o registered
        for name in "${lines[@]}"; do succeeds grep -qazx "$name" registered; done
        succeeds grep ld.const a.o.gpu/sm_90/a.cu.ptx
    done
}

@test "a static variable stays one when a kernel uses it before the host does" {
    ptx_of -rdc=true <<'CUDA'
static __device__ int result;
__global__ void k() { result = 1; }
void copy(int *p) { cudaMemcpyFromSymbol(p, result, 4); }
CUDA
    assert_equal "$(grep -o '_ZL6result\w*' a.ptx | sort -u | wc -l)" 1
}

@test "a managed variable's address in a constant is refused" {
    is_refused host <<<'__managed__ int v; int *p = &v;'
    assert_output --partial "'p' is initialised with the address of the __managed__ variable 'v'"
}

@test "kernels have the names that the host compiler gives them, whatever the namespaces" {
    RANDOM=4
    for i in {1..30}; do
        local name=k${i}_ spaces=n$RANDOM
        for ((j = RANDOM % 110; j > 0; j--)); do name+=$((RANDOM % 10)); done
        ((RANDOM % 2)) || spaces+=::St$((RANDOM % 100))
        echo "namespace $spaces { template <class T> __global__ void $name(T *) {}"
        echo "template __global__ void $name(int *); __global__ void $name() {} }"
    done >kernels.h
    echo 'extern "C" __global__ void k0() {}' >>kernels.h
    builds -std=c++17 <kernels.h
    succeeds g++ -std=c++17 -D__global__= -x c++ -c kernels.h -o b.o
    assert_equal "$(nm -gj --defined-only a.o | grep -E 'k[0-9]')" "$(nm -gj --defined-only b.o)"
}

@test "each file launches its own instance of a kernel template, as under nvcc" {
    builds <<<'template <class> __global__ void k() {} void f() { k<int><<<1, 1>>>(); }'
    succeeds nvcc -arch=sm_90 -c a.cu -o b.o
    assert_equal "$(nm -gj a.o | grep -c '^_Z1kIiEvv')" "$(nm -gj b.o | grep -c '^_Z1kIiEvv')"
}

@test "device code launches a kernel of another file, and has abstract classes" {
    ptx_of -rdc=true <<'CUDA'
__global__ void other(int), from_host();
void host() { from_host<<<1, 1>>>(); }
struct Abstract { __device__ virtual int f() = 0; virtual void g() = delete; __device__ Abstract(); };
__device__ Abstract::Abstract() {}
__global__ void k() { other<<<1, 1>>>(2); }
CUDA
    assert_output --partial ".extern .entry _Z5otheri"
    refute_output --regexp '__cxa_|\.func _Z9from_host'
}

@test "kernels are registered before the file's constructors run" {
    echo '__global__ void k() {} int launched = (k<<<1, 1>>>(), 1);' >a.cu
    succeeds gpu-ir-gen --stage host --arch 90 -o a.bc a.cu
    succeeds llvm-dis-22 a.bc -o -
    assert_line --regexp '^@llvm.global_ctors.*__cuda_module_ctor.*_GLOBAL__sub_I'
}

@test "types can be punned, and a function can run off its end" {
    ptx_of -w <<'CUDA'
__device__ int forgetful(int *p) { if (*p) return 1; p[1] = 77; }
__global__ void k(int *p) { forgetful(p); }
__global__ void pun(int *i, float *f) { *i = 1; *f = 2; i[1] = *i; }
CUDA
    assert_output --partial 77
    assert_output --regexp 'entry _Z3pun.*ld\.global'
}

@test "a value that only one thread sets can be shuffled" {
    ptx_of -w <<'CUDA'
__global__ void k(int *p) {
    int ticket;
    if (threadIdx.x == 0) ticket = atomicAdd(p, 1);
    p[1] = __shfl_sync(~0U, ticket, 0);
}
CUDA
    assert_output --regexp 'bra.*atom.*shfl'
}

@test "a short is negated in a way that ptxas gets right" {
    ptx_of <<<'__global__ void k(short *p) { *p = -*p; }'
    assert_output --regexp 'mul\.lo\.s16[^;]*, -1;'
    refute_output --partial neg.s16
}

@test "what nvcc only warns about is no error" {
    builds -w <<'CUDA'
__device__ int nothing() { return; }
__global__ void k(int *p, size_t n) { register int r = 0 < n < 2; dim3 d{n}; int a[] = {1.5 * n}; }
CUDA
}

@test "host code sees __device__ functors and lambdas in unevaluated operands" {
    builds --extended-lambda -std=c++17 <<'CUDA'
struct Half { __device__ float operator()(int x) const { return x / 2.0F; } };
struct Plain { __device__ Plain() = default; };
void host() {
    Plain plain;
    auto both = [] __host__ __device__(int x) { return x; };
    static_assert(std::is_same_v<std::invoke_result_t<Half, int>, decltype(Half()(1))>);
    static_assert(__nv_is_extended_host_device_lambda_closure_type(decltype(both)));
    static_assert(!__nv_is_extended_host_device_lambda_closure_type(Half));
}
CUDA
}

@test "a header's helpers may be __device__ under __CUDA_ARCH__ alone" {
    cat >'hélpers 1.h' <<'CUDA'
#ifdef __CUDA_ARCH__
#define HELPER __device__
#else
#define HELPER
#endif
struct S { HELPER S() {} HELPER int get() const; HELPER S operator+(S) { return *this; } };
HELPER inline int S::get() const { return 20; }
template <class T> HELPER T next(T x) { return x + 1; }
CUDA
    builds <<'CUDA'
#include "hélpers 1.h"
__global__ void k(int *p) { S s; *p = next((s + s).get()); }
int main() { return next(S().get()) - 21; }
CUDA
    succeeds grep -E '\b21;' a.o.gpu/sm_90/a.cu.ptx
    links_and_runs
}

@test "a call to the wrong side is still an error in the half that makes it" {
    is_refused host <<<'__device__ int f() { return 1; } int main() { return f(); }'
    assert_output --partial "call to __device__ function from __host__ function"
    is_refused device <<<'int f() { return 1; } __global__ void k(int *p) { *p = f(); }'
    assert_output --partial "call to __host__ function from __global__ function"
}

@test "a __host__ __device__ function may name the other side's, which trap there" {
    builds -std=c++17 <<'CUDA'
#include <array>
struct OnHost { OnHost(); static int *find() { return (int *)::fopen("a", "r") + rand(); } };
__device__ int lane() { return __popc(__activemask()); }
struct OnDevice { __device__ int operator()() const { return lane(); } };
template <class F> __host__ __device__ int call(F f, bool really) { return really ? f() : 0; }
__host__ __device__ int either(bool host) { return host ? OnHost::find() != 0 : 70001; }
__global__ void k(int *p, std::array<int, 2> a) { *p = either(*p) + call(OnDevice(), 1) + a.at(*p); }
int main(int count, char **) { return call(OnDevice(), count > 1); }
CUDA
    assert_line --partial "either(bool) calls OnHost::find(), which the device does not have"
    assert_line --partial "calls OnDevice::operator()() const, which the host does not have"
    refute_output --regexp 'lane\(\),|__throw_'
    succeeds cat a.o.gpu/sm_90/a.cu.ptx
    assert_output --partial "trap;"
    assert_output --partial activemask
    links_and_runs
    run ./a reach
    assert_failure
}

@test "spaces do not bind constexpr functions or unevaluated operands" {
    builds --expt-relaxed-constexpr <<'CUDA'
__device__ constexpr int on_device(int x) { return x; }
__host__ constexpr int on_host(int x) { return x; }
long plain();
__global__ void k(int *p) { *p = on_host(*p) + sizeof(plain()); }
int main(int one, char **) { return on_device(one) - 1; }
CUDA
    links_and_runs
}

@test "the device half shows __device__ operators to host code" {
    builds <<'CUDA'
struct Half { Half(float); operator float() const; operator int() const; };
#ifdef __CUDA_ARCH__
__device__ inline Half operator-(Half a, Half) { return a; }
#else
Half operator-(Half, Half);
#endif
Half host(Half a) { return a - a; }
CUDA
}

# Errors that nvcc does not see unless SIZE is 2.
write_half_finished_template() {
    cat >a.h <<'CUDA'
#pragma once
#include <vector>
template <int N> struct Tile {
    __device__ int unused() {
#define FROM_THE_BLOCK 70000 // {
#pragma unroll
        for (int i = 0; i < limbs; i++) printf("}%c", '}'); /* } */
    }
    __device__ int size() {
        if constexpr (N == 2) {
            asm("// %1" ::"n"(N));
        }
        return FROM_THE_BLOCK + __LINE__;
    }
};
CUDA
    printf '#include "a.h"\n__global__ void k(int *p) { *p = Tile<SIZE>().size(); }\n' >source
}

@test "a template's errors do not count where it is not instantiated" {
    write_half_finished_template
    ptx_of -std=c++17 -DSIZE=1 <source
    assert_output --partial 70013
}

@test "where it is instantiated, they are reported as they were written" {
    write_half_finished_template
    is_refused device -std=c++17 -DSIZE=2 <source
    assert_output --regexp 'a.h:11:[0-9]+: error: invalid operand number'
    refute_output --partial static_assert
}

@test "a dependent name may lack its template keyword" {
    ptx_of -w <<'CUDA'
template <class> struct Cast {
    template <int N> static __device__ int to(int a, int b) { return N + a + b; }
    template <int N> __device__ int operator()(int a, int b) { return N * a * b; }
};
template <class T, int N> __global__ void k(T *p, Cast<T> cast) {
    *p = Cast<T>::to<N>(1, 0) + cast.operator()<1>(1, 2);
}
template __global__ void k<int, 70000>(int *, Cast<int>);
CUDA
    assert_output --partial 70003
    is_refused device <<<'struct S { int size(); }; bool small(S s) { return s.size < 3; }'
    assert_output --partial "return s.size < 3;"
}

@test "a dependent base's function needs no qualification" {
    ptx_of <<'CUDA'
template <class T> struct Base { __device__ T next(T x) { return x + 1; } };
template <class T> struct Derived : Base<T> { __device__ T get(T x) { return next(x); } };
__global__ void k(int *p) { *p = Derived<int>().get(70000); }
CUDA
    assert_output --partial 70001
}

@test "a static member is a constant through a reference, and no other is" {
    cat >source <<'CUDA'
struct Tile { static constexpr int rows = 7; int cols; };
struct Pair { Tile tiles[2]; };
template <class T> __device__ int size(T &tile, const Pair &pair) {
    static_assert(tile.MEMBER == pair.tiles[1].rows, "");
    char row[490000/tile.rows];
    return sizeof row;
}
__global__ void k(int *p, Pair pair) { *p = size(pair.tiles[0], pair); }
CUDA
    sed s/MEMBER/rows/ source >static
    ptx_of <static
    assert_output --partial 70000
    is_refused device < <(sed s/MEMBER/cols/ source)
    assert_output --partial "static_assert(tile.cols == pair"
    is_refused device <<<'__global__ void k(int n) { int a[n]; }'
    assert_output --regexp 'cannot use variable-length arrays.* int a\[n\];'
}

@test "a template's constexpr function may hold an object that cannot be a constant" {
    builds -std=c++17 <<'CUDA'
struct Owner { int value = 1; ~Owner() {} };
template <class T> struct Counter {
    static constexpr int none() { return 0; }
    constexpr int count() const { if constexpr (!none()) { Owner owner; return owner.value; } }
};
int main() { return Counter<int>().count() - 1; }
CUDA
    links_and_runs
}

@test "a launch's chevrons can have any blanks between them, and its sizes braces" {
    RANDOM=4
    local gaps=('' ' ' $'\t' $'\r\n')
    {
        echo 'template <class> struct Box { enum { size = 1 }; };'
        echo 'template <class> __global__ void k() {} void launch() { k<int><<<{1, 2}, {3}>>>();'
        for i in {1..30}; do
            printf 'k<Box<int[%d]> > <<%s<8 >> 1, Box<int>::size>%s>%s> ();\n' "$i" \
                "${gaps[RANDOM % 4]}" "${gaps[RANDOM % 4]}" "${gaps[RANDOM % 4]}"
        done
    } >source
    echo "static_assert(__LINE__ == $(($(wc -l <source) + 1)), \"\"); }" >last
    builds < <(cat source last)
    assert_equal "$(grep -c '\.entry' a.o.gpu/sm_90/a.cu.ptx)" 31
}

@test "code is repaired where it is passed to a macro" {
    builds -w <<'CUDA'
#define DISPATCH(type, ...) { using scalar = type; __VA_ARGS__(); }
#define IS_ALIGNED(p) ((int)p % 16 == 0)
template <class T> __global__ void k(T *p) { assert((unsigned)p % 4 == 0 && IS_ALIGNED(p)); }
void launch() { DISPATCH(float, [] { k<scalar> << <1, 1 >> > (nullptr); }) }
CUDA
}

@test "pointers can be cut to 32 bits, and a pointer to void moves by bytes" {
    builds -w <<'CUDA'
__global__ void k(int *p) { *p = (int)p % 16 + unsigned(p + 1) + reinterpret_cast<unsigned>(p); }
main() {
    char text[] = "abcdef";
    const void *p = text;
    return *static_cast<const char *>(p + 2 * 2 - 1) - 'd';
}
CUDA
    links_and_runs
}

@test "declarations in device code are as lax as nvcc lets them be" {
    ptx_of -w <<'CUDA'
const float scale = 2.5;
__device__ inline [[deprecated]] int first(int2 *p) { return p->x; }
__global__ void k(int *p, const int fixed) {
    __device__ __shared__ int tile[(int)(scale * 4)];
    asm volatile("mov.b32 %0, 1;" : "=r"(fixed));
    switch (*p) {
    case 0:
        int *slot = tile + max(p[1], 0);
        *slot = fixed;
    case 1:
        *p = 70000 + sizeof tile + first(&make_int2(2, 0));
    }
}
CUDA
    assert_output --partial 70042
}

@test "a redeclaration or an instantiation need not repeat the execution space" {
    builds -w <<'CUDA'
struct S { __device__ int f(); __host__ __device__ int g(); };
int S::f() { return 1; }
int S::g() { return 2; }
__global__ void plain(int *);
void plain(int *p) { *p = S().f() + S().g(); }
template <class T> __host__ __device__ T same(T x) { return x; }
template <> int same(int x) { return x; }
template <class T> __global__ void k(T *p) { *p = same(*p); }
template void k<int>(int *);
template <class T> struct Box { __host__ __device__ Box(); };
template <class T>
Box<T>::Box() {}
CUDA
    assert_equal "$(grep -c '\.entry' a.o.gpu/sm_90/a.cu.ptx)" 2
}

@test "shared variables are not constructed, in templates and macros too" {
    ptx_of <<'CUDA'
struct S { int x = 12345; };
#define DECLARE __shared__ S from_macro;
template <int N> __global__ void k(int *p) {
    __shared__ alignas(64) S one, many[N][2];
    static __shared__ S declared_static;
    DECLARE
    static_assert(sizeof many == N * 8, "");
    one.x = many[*p][1].x = declared_static.x = from_macro.x = *p;
    __syncthreads();
    *p = one.x + many[1][1].x + declared_static.x + from_macro.x;
}
template __global__ void k<2>(int *);
template __global__ void k<3>(int *);
CUDA
    assert_output --partial ".shared .align 64"
    refute_output --partial 12345
}

@test "dynamic shared memory can be a scalar or have a bound" {
    ptx_of <<<'__global__ void k() { extern __shared__ int one; extern __shared__ int two[2]; two[1] = one; }'
    assert_equal "$(grep -c '^\.extern \.shared' a.ptx)" 2
}

@test "a bare % in assembly is kept, among any operands and escapes, with CRLF and a BOM" {
    RANDOM=4
    local spellings=(%laneid %%laneid %tid.x %%tid.x %1 %_own) written=() line
    {
        printf '\xef\xbb\xbf__global__ void k(int *p) {\r\n'
        for i in {1..40}; do
            line="case$i ${spellings[RANDOM % 6]} ${spellings[RANDOM % 6]}"
            written+=("$line")
            printf 'asm volatile("// %s" /* ) */\r\n" %s" :: "r"(*p), "n"(7));\r\n' \
                "${line% *}" "${line##* }"
        done
        echo '}'
    } >source
    ptx_of <source
    for line in "${written[@]//%%/%}"; do assert_output --partial "${line//%1/7}"; done
}

@test "an asm statement's operands need no comma between them" {
    ptx_of <<<'__global__ void k() { asm volatile("// sum %0 %1" :: "n"(1) "n"(2)); }'
    assert_output --partial "sum 1 2"
}

@test "a variable-length array can be initialised" {
    builds <<'CUDA'
int main(int one, char **) {
    int counts[] = {3}, zeros[one + 2] = {0};
    double some[one * counts[0]]{1.5, 2};
    return !(zeros[2] == 0 && some[0] == 1.5 && some[1] == 2 && some[2] == 0);
}
CUDA
    links_and_runs
}

@test "an unrolling pragma that cannot be followed is ignored, and lines stay put" {
    ptx_of <<'CUDA'
__global__ void k(int *p, int n) {
#pragma unroll
    int i = 0;
#pragma unroll n
    for (; i < 2; i++) p[i] = n;
#pragma unroll
#pragma unroll -1
    for (; i < 4; i++) p[i] = 70000 + __LINE__;
#pragma unroll
}
#pragma unroll
CUDA
    assert_output --partial 70008
}

@test "a deduction guide can name one execution space" {
    ptx_of <<'CUDA'
template <typename T> struct Box { T value; };
__device__ Box(char) -> Box<int>;
__global__ void k(int *p) { *p = 70000 + sizeof(Box{'a'}); }
CUDA
    assert_output --partial 70004
}

@test "a macro can stand for a pragma" {
    ptx_of <<'CUDA'
#define KEEP_LOOP #pragma unroll 1 // As CUTLASS has it.
__global__ void k(int *p) {
    KEEP_LOOP
    for (int i = 0; i < 20; i++) p[i] += p[40];
#define PRAGMA_UNROLL _Pragma("unroll")
    PRAGMA_UNROLL
    if (*p) p[1]++;
}
CUDA
    assert_output --partial nounroll
}

@test "libcu++ and libstdc++ reach the functions that clang has no good built-in for" {
    ptx_of <<'CUDA'
#include <cuda/std/cmath>
__global__ void k(double *p, float *f, long n) {
    *p = cuda::std::modf(*p, p + 1) + cuda::std::scalbln(p[2], n);
    *f = std::modf(*f, f + 1) + std::scalbln(f[2], n);
}
CUDA
    assert_output --regexp 'st\.global.*st\.global.*st\.global.*st\.global'
}

@test "OpenMP directives run on the host compiler's library" {
    builds -Xcompiler -fopenmp <"$ROOT/tests/dialect/openmp.cu"
    links_and_runs -Xcompiler -fopenmp
}

@test "other OpenMP directives are refused" {
    is_refused host -Xcompiler -fopenmp <<<'void f() { _Pragma("omp task") puts(""); }'
    assert_output --partial "an OpenMP directive here is beyond the stages"
    assert_output --partial "GPU_FRONTEND nvcc"
}

@test "only variables that are declared __constant__ lie in constant memory, however large the others" {
    for flag in -O3 -G; do
        ptx_of "$flag" <<'EOF'
static const __device__ int large[20000] = {1, 2, 3};
template <class T> __device__ const T typed[2] = {4, 5};
__constant__ const int fixed[2] = {6, 7};
template <class T> __constant__ T set[2];
__global__ void k(int *p) {
    static const int inner[2] = {8, 9};
    *p = large[*p] + typed<int>[*p] + fixed[*p] + set<int>[*p] + inner[*p];
}
EOF
        assert_equal "$(grep -E '\.const \.align' a.ptx | grep -oE 'large|typed|fixed|set|inner' | sort | xargs)" 'fixed set'
        strictly -cubin a.cu "$flag"
    done
}

@test "typeof is a keyword under a strict standard" {
    ptx_of -std=c++17 <<<'__global__ void k(short *p) { *(volatile typeof(*p) *)p = 7; }'
    assert_output --regexp 'st\.volatile\.global\.[bu]16'
}

@test "an extern device variable is a definition without -rdc, and its use on the host needs nvcc" {
    ptx_of <<'CUDA'
extern __device__ int counter;
namespace tables { extern __constant__ float weights[4]; }
__global__ void k(float *p) { *p = tables::weights[counter]; }
CUDA
    assert_line --regexp '^(\.visible )?\.global .*counter'
    assert_line --regexp '^(\.visible )?\.const .*weights.*\[16\]'
    assert_output --partial 'ld.const'
    is_refused host <<<"$(<a.cu) void set(int *p) { cudaMemcpyToSymbol(tables::weights, p, 4); }"
    assert_output --partial 'host code uses weights, which a.cu declares as an extern device variable'
}

@test "explicit instantiations of host classes build, with their exceptions and their kernels" {
    builds -std=c++20 <<'CUDA'
#include <stdexcept>
#include <vector>
template <class T> __global__ void fill(T *p) { *p = 70011; }
template <class T> struct Slot {
    T value;
    constexpr const T &at(int i) const { return i == 0 ? value : throw std::out_of_range("a, b)"); }
    constexpr T get_or_zero(int i) const {
        try { return at(i); } catch (const std::out_of_range &error) { return !error.what(); }
    }
    void launch() { fill<<<1, 1>>>(&value); }
};
template struct Slot<int>;
template class std::vector<Slot<int>>;
int main(int one, char **) { return Slot<int>{5}.get_or_zero(one); }
CUDA
    assert_output ''
    grep -q 70011 a.o.gpu/sm_90/a.cu.ptx
    links_and_runs
}

@test "_GLIBCXX_ASSERTIONS checks bounds in device code" {
    ptx_of -D_GLIBCXX_ASSERTIONS --expt-relaxed-constexpr <<'CUDA'
#include <array>
__global__ void k(int *p, std::array<int, 4> a) { *p = a[*p]; }
CUDA
    assert_output --partial 'trap;'
}

@test "a floating-point literal operator works in device code, unless a long double may be stored" {
    local literal='long double twice(long double); constexpr float operator""_m(long double x) { return float(x * 1000); }'
    ptx_of --expt-relaxed-constexpr <<<"$literal __global__ void k(int *p) { *p = 70.5_m; }"
    assert_output --partial 70500
    is_refused device <<<"$(<a.cu) struct Stored { long double x; };"
    assert_output --partial "a.cu may store one"
}
