#!/usr/bin/env bats
# Host code from the stages links with the host compiler's, and behaves as it does under nvcc.

# Bats's run sets $output, and each test has its own HOST_COMPILER.
# shellcheck disable=SC2154,SC2030,SC2031

load helpers/common

setup() {
    enter_sandbox
    HOST_COMPILER=$(get_nvcc_host_compiler)
}

# compile_staged FLAG...: compiles a.cu to a.o, without the fallback.
compile_staged() {
    succeeds env GPU_STAGES_STRICT=1 gpu-nvcc nvcc -arch=sm_90 -ccbin "$HOST_COMPILER" \
        -allow-unsupported-compiler -c a.cu "$@"
}

# link_and_run ARGUMENT...: links a.o with the arguments, and runs the program.
link_and_run() {
    succeeds "$HOST_COMPILER" a.o "$@" -L"$CUDA/lib64" -L"$CUDA/lib" -lcudart_static -ldl -lrt \
        -pthread -o program
    succeeds ./program
}

# assert_symbol NAME "BINDING VISIBILITY"
assert_symbol() {
    assert_equal "$1 $(readelf -sW a.o | awk -v name="$1" '$8 == name { print $5, $6 }')" "$1 $2"
}

@test "templates with expressions in their signatures link with GCC's objects in both directions" {
    cat >api.h <<'END'
#include <type_traits>
#include <utility>
namespace api {
using std::is_signed;
template <class T> typename std::enable_if<is_signed<T>::value, T>::type negate(T);
template <class T> int measure(T, std::enable_if_t<std::is_class_v<T>> * = nullptr);
template <class T> int measure(T, int, std::enable_if_t<std::is_class_v<T>> * = nullptr);
template <class T> auto square(T x) -> decltype(std::declval<T>() * x);
struct Box { template <class T> Box(T, std::enable_if_t<std::is_integral<T>::value, int>); int value; };
template <class T> std::enable_if_t<std::is_integral<T>::value, T> count() { static T n; return ++n; }
}
int count_in_cuda();
END
    cat >a.cu <<'END'
#include "api.h"
namespace api {
template <class T> typename std::enable_if<is_signed<T>::value, T>::type negate(T x) { return -square(x); }
template <class T> int measure(T, std::enable_if_t<std::is_class_v<T>> *) { return 1; }
template <class T> int measure(T, int, std::enable_if_t<std::is_class_v<T>> *) { return 2; }
template <class T> Box::Box(T x, std::enable_if_t<std::is_integral<T>::value, int> y) : value(x + y) {}
template int negate(int);
template int measure(Box, void *);
template int measure(Box, int, void *);
template Box::Box(long, int);
}
int count_in_cuda() { return api::count<int>(); }
END
    cat >main.cpp <<'END'
#include "api.h"
#include <cstdio>
template <class T> auto api::square(T x) -> decltype(std::declval<T>() * x) { return x * x; }
template int api::square(int);
int main() {
    api::Box box(3L, 4);
    api::count<int>();
    printf("%d %d %d %d %d", api::negate(5), measure(box), measure(box, 0), box.value, count_in_cuda());
}
END
    compile_staged -std=c++17 -DTEXT='"a\, b"'
    link_and_run -std=c++17 main.cpp
    assert_output "-25 1 2 7 2"
}

@test "a source with plain template signatures never runs the host compiler on its code" {
    cat >a.cu <<'END'
#include <array>
template <class T, int N> T getXfirst(std::array<T, N> DTvalues) { return DTvalues[0]; }
template <class T, std::size_t N> struct MAX_Xsr { T get(std::array<T, N>); };
template <class T, std::size_t N> T pick(std::array<T, N>, MAX_Xsr<T, N>);
template <int (*F)(int)> inline int &get_counter() { static int counter; return counter; }
int count(int) { return get_counter<count>(); }
float use() { return pick<float, 128>({}, {}) + MAX_Xsr<int, 2>().get({}); }
END
    succeeds gpu-ir-gen --stage host --arch 90 --show-commands -o a.bc a.cu
    assert_output --partial clang
    refute_output --partial fdevice-syntax-only
}

@test "constrained templates get the symbols of GCC 14 and later" {
    HOST_COMPILER=$(command -v g++)
    (($(g++ -dumpversion | cut -d . -f 1) >= 14)) || skip "needs GCC 14 or later"
    cat >api.h <<'END'
#include <memory>
template <class T> concept Small = sizeof(T) < 8;
template <Small T, auto N> int add(T);
int twice(Small auto);
template <class T> struct Holder { int get() requires Small<T>; };
END
    cat >a.cu <<'END'
#include "api.h"
template <Small T, auto N> int add(T x) { return x + N; }
int twice(Small auto x) { return 2 * x; }
template <class T> int Holder<T>::get() requires Small<T> { return sizeof(T); }
template int add<int, 'a'>(int);
template int twice(short);
template struct Holder<char>;
END
    write main.cpp '#include "api.h"' '#include <cstdio>' \
        "int main() { printf(\"%d %d %d\", add<int, 'a'>(1), twice(short(3)), Holder<char>().get()); }"
    compile_staged -std=c++20
    assert_output ""
    link_and_run -std=c++20 main.cpp
    assert_output "98 6 1"
    printf '%s\n' '#ifndef __GPU_STAGES__' '#error' '#endif' >>a.cu
    compile_staged -std=c++20
    assert_output --partial "a.cu: nvcc rejects this source, so the symbol of"
    link_and_run -std=c++20 main.cpp
    assert_output "98 6 1"
}

@test "kernels and device variables are hidden unless their visibility is explicit" {
    cat >a.cu <<'END'
#define EXPORT __attribute__((visibility("default")))
extern "C" {
__global__ void plain() {}
EXPORT __global__ void exported() {}
__constant__ int table[2];
EXPORT __device__ int exported_table[2];
__managed__ int managed;
void host_function() {}
}
END
    nvcc --help | grep -q device-entity-has-hidden || skip "needs CUDA 12.8 or later"
    compile_staged -rdc=true -device-entity-has-hidden-visibility=true
    for name in plain table managed; do assert_symbol $name "GLOBAL HIDDEN"; done
    for name in exported exported_table host_function; do assert_symbol $name "GLOBAL DEFAULT"; done
    compile_staged -rdc=true -device-entity-has-hidden-visibility=false
    assert_symbol plain "GLOBAL DEFAULT"
}

@test "two objects can each define the same specialisation of a kernel template" {
    write a.cu 'template <class T> __global__ void fill(T *);' \
        'template <> __global__ void fill(int *p) { *p = 1; }' 'void *ENTRY() { return (void *)fill<int>; }'
    write main.cpp 'void *first(), *second();' 'int main() { return first() == second(); }'
    nvcc --help | grep -q static-global-template-stub || skip "needs CUDA 12.8 or later"
    compile_staged -static-global-template-stub=true -DENTRY=second -o b.o
    compile_staged -static-global-template-stub=true -DENTRY=first
    link_and_run b.o main.cpp
}

@test "launches use the per-thread stream exactly when its macro is defined" {
    write a.cu 'template <int> __global__ void idle() {}' 'void launch() { idle<1><<<1, 1>>>(); }'
    compile_staged --default-stream per-thread
    run nm -u a.o
    assert_line --regexp 'cudaLaunchKernel_ptsz$'
    compile_staged -DCUDA_API_PER_THREAD_DEFAULT_STREAM_NOT
    run nm -u a.o
    assert_line --regexp 'cudaLaunchKernel$'
}

@test "host code reads const device variables' values, and zero from the others" {
    cat >a.cu <<'END'
#include <cstdio>
struct Step { char tag; double weight; };
static __constant__ const Step steps[40] = {{'a', 0.5}, {'b', 1.5}};
template <class T> __device__ const T primes[3] = {2, 3, 5};
__device__ const char one_byte[1] = {9};
struct Empty {};
struct Pair { Empty first, second; };
constexpr Pair host_constant = {};
__device__ int counters[2] = {7, 8};
template <class T> __host__ __device__ T get(const T *table, int i) { return table[i]; }
inline __host__ __device__ void print(int i) {
    printf("%c %g %d %d %d", steps[i].tag, get(steps, i).weight, get(primes<short>, i), counters[i],
           one_byte[i - 1]);
}
int main(int count, char **) { get(&host_constant, 0); print(count); }
END
    compile_staged -O2 -w
    link_and_run
    assert_output "b 1.5 3 0 9"
    write a.cu '__device__ const char *const names[] = {"x", "y"};' \
        '__host__ __device__ const char *get_name(int i) { return names[i]; }'
    fails gpu-ir-gen --stage host --arch 90 -o a.bc a.cu
    assert_output --partial "a.cu: host code reads the const device variable 'names'"
}

@test "undefined behaviour that works under GCC works, and small atomics need no libatomic" {
    cat >a.cu <<'END'
#include <cstdio>
struct Pair { short a, b; };
alignas(4) Pair shared;
int forget_result(int *p) { *p += 1; }
__attribute__((noinline)) void ignore(int, int *p) { *p += 2; }
__attribute__((noinline)) bool assign(float **typed, void **untyped) { *typed = 0; *untyped = &shared; return *typed; }
int main() {
    int total = 0, unset;
    float *pointer;
    forget_result(&total);
    ignore(unset, &total);
    Pair expected = {0, 0}, desired = {4, 5}, old;
    __atomic_compare_exchange(&shared, &expected, &desired, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    __atomic_exchange(&shared, &expected, &old, __ATOMIC_SEQ_CST);
    printf("%d %d %d", total, assign(&pointer, (void **)&pointer), old.b);
}
END
    compile_staged -O2 -w
    link_and_run
    assert_output "3 1 5"
}

@test "classes have the host compiler's layout on both sides" {
    cat >types.h <<'END'
#include <cstddef>
template <class T> struct Explicit { /* { */ T a; char b; constexpr explicit Explicit() noexcept = default; };
struct Deleted { explicit Deleted(int) = delete; int a; char b; };
struct Defaulted { Defaulted() = default; int a; char b; };
struct Destructible { ~Destructible() = default; int a; char b; };
template <class Base> struct Any : Base { char extra; };
struct Named : public Defaulted { char extra; };
struct Storage { char tag; std::max_align_t value; };
#define SIZES sizeof(Any<Explicit<int>>), sizeof(Any<Deleted>), sizeof(Named), sizeof(Any<Destructible>), sizeof(Storage)
END
    write expected.cpp '#include "types.h"' '#include <cstdio>' 'int main() { printf("%zu,%zu,%zu,%zu,%zu", SIZES); }'
    for standard in c++17 c++20; do
        succeeds "$HOST_COMPILER" -std=$standard expected.cpp -o expected
        write a.cu '#include "types.h"' 'template <size_t...> struct List {};' \
            "List<SIZES> sizes = List<$(./expected)>();"
        compile_staged -std=$standard -Xcompiler -Wall,-Wextra
        assert_output ""
    done
}

@test "a class whose layout is already GCC's costs no second parse" {
    cat >a.cu <<'END'
struct Guarded { explicit Guarded() = default; protected: int a; char b; };
struct Tag { explicit Tag() = default; static const int value = 1; };
struct Built { explicit Built() = default; Built(decltype(1) x) : a(x) {} int a; char b; };
class Initialised { public: explicit Initialised() = default; int a = 0; char b; };
END
    GPU_STAGES_CACHE_RESULTS=0 succeeds gpu-ir-gen --stage host --arch 90 --show-commands -o a.bc a.cu
    assert_equal "$(grep -c ' a\.cu$' <<<"$output")" 1
}

@test "OpenMP critical sections use GCC's locks" {
    write a.cu 'void enter(int *p) {' '#pragma omp critical' '++*p;' '#pragma omp critical(journal)' '++*p;' '}'
    compile_staged -Xcompiler -fopenmp
    succeeds "$HOST_COMPILER" -fopenmp -c -x c++ a.cu -o expected.o
    list_locks() { nm "$1" | grep -oE '(U GOMP_critical.*|C \.gomp_critical_user_journal)$' | sort; }
    assert_equal "$(list_locks a.o | wc -l)" 5
    assert_equal "$(list_locks a.o)" "$(list_locks expected.o)"
}

@test "OpenMP directives that would not behave as GCC's are rejected" {
    for directive in 'parallel for schedule(auto)|for (int i = 0; i < 9; i++) p[i] = 0;' 'atomic|*p += 1;'; do
        write a.cu 'void update(long double *p) {' "#pragma omp ${directive%|*}" "${directive#*|}" '}'
        fails gpu-ir-gen --stage host --arch 90 -Xcompiler -fopenmp -o a.bc a.cu
        assert_output --partial "an OpenMP directive here is beyond the stages"
    done
}

@test "sanitised objects link with GCC's runtime libraries and report errors" {
    cat >a.cu <<'END'
#include <cstring>
struct Block { int values[99]; } blocks[2];
int add(int x) { return x + 0x7fffffff; }
int main(int count, char **) {
    int (*volatile call)(int) = add;
    blocks[count] = blocks[0];
    memset(blocks, 0, count);
    memmove(blocks, blocks + 1, count);
    blocks[0].values[count] = call(count);
}
END
    for sanitizers in address,undefined,bounds thread; do
        compile_staged -Xcompiler "-fsanitize=${sanitizers//,/,-fsanitize=}"
        succeeds "$HOST_COMPILER" -fsanitize=$sanitizers a.o -o "${sanitizers%%,*}"
    done
    UBSAN_OPTIONS=halt_on_error=0 run ./address
    assert_output --partial "signed integer overflow"
}
