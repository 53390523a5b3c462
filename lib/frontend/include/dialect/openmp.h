// The calls that clang makes for common OpenMP directives, over GCC's library: parallel, loops,
// sections, reduction, barrier, single, master and flush. See lib/dialect/openmp.c.
#pragma once
#if defined(_OPENMP) && !defined(__CUDA_ARCH__)
#include <stdarg.h>

namespace __gpu_stages {
int __thread_number() __asm__("omp_get_thread_num");
int __team_size() __asm__("omp_get_num_threads");
void __parallel(void (*)(void *), void *, unsigned, unsigned) __asm__("GOMP_parallel");
void __parallel_start(void (*)(void *), void *, unsigned) __asm__("GOMP_parallel_start");
void __parallel_end() __asm__("GOMP_parallel_end");
bool __loop_start(long, long, long, long, long, long *, long *, void *,
                  void *) __asm__("GOMP_loop_start");
bool __loop_next(long *, long *) __asm__("GOMP_loop_runtime_next");
void __loop_end() __asm__("GOMP_loop_end_nowait");
void __barrier() __asm__("GOMP_barrier");
bool __single() __asm__("GOMP_single_start");
void __lock(void *) __asm__("GOMP_critical_name_start");
void __unlock(void *) __asm__("GOMP_critical_name_end");

// For the next parallel region; 0 leaves the choice to the library.
static __thread unsigned __threads_asked, __binding_asked;

// The schedules as clang numbers them. Modifiers lie above these bits.
enum { __kind_bits = 0xff, __unchunked = 34, __dynamic, __guided, __runtime };

struct __region {
    void (*__body)(int *, int *, ...);
    void *__variables[64];
};

// Passing more words than the body takes does no harm on the platforms that CUDA has.
#define __GPU_STAGES_FOUR(i) __all[i], __all[i + 1], __all[i + 2], __all[i + 3]
#define __GPU_STAGES_SIXTEEN(i)                                                                    \
    __GPU_STAGES_FOUR(i), __GPU_STAGES_FOUR(i + 4), __GPU_STAGES_FOUR(i + 8),                      \
        __GPU_STAGES_FOUR(i + 12)
static inline void __run_region(void *__data) {
    __region *__what = static_cast<__region *>(__data);
    void **__all = __what->__variables;
    int __who = __thread_number();
    __what->__body(&__who, &__who, __GPU_STAGES_SIXTEEN(0), __GPU_STAGES_SIXTEEN(16),
                   __GPU_STAGES_SIXTEEN(32), __GPU_STAGES_SIXTEEN(48));
}

// clang counts iterations from 0 to *__upper, inclusive. Without a chunk size, each thread gets one
// even share; with one, the chunks go round the threads, a stride apart.
template <class _Tp>
void __share_loop(int __schedule, int *__last, _Tp *__lower, _Tp *__upper, _Tp *__stride,
                  _Tp __chunk) {
    const _Tp __me = __thread_number(), __team = __team_size(), __count = *__upper + 1;
    if ((__schedule & __kind_bits) == __unchunked) {
        const _Tp __share = __count / __team, __extra = __count % __team;
        *__lower = __me * __share + (__me < __extra ? __me : __extra);
        *__upper = *__lower + __share + (__me < __extra) - 1;
        *__stride = __count;
        *__last = *__lower < __count && *__upper == __count - 1;
        return;
    }
    __chunk = __chunk < 1 ? 1 : __chunk > __count ? __count : __chunk;
    *__lower = __me * __chunk;
    *__upper = *__lower + __chunk - 1;
    *__stride = __team * __chunk;
    *__last = (__count - 1) / __chunk % __team == __me;
}

// A loop whose chunks the library deals out. Its body may hold others.
struct __dealt_loop {
    long __count;
    __dealt_loop *__outer;
};
static __thread __dealt_loop *__innermost;

static inline void __start_dealing(int __schedule, long __count, long __chunk) {
    enum { __gnu_runtime, __gnu_static, __gnu_dynamic, __gnu_guided };
    const int __kind = __schedule & __kind_bits;
    const int __gnu = __kind == __runtime   ? __gnu_runtime
                      : __kind == __dynamic ? __gnu_dynamic
                                            : __gnu_guided;
    __innermost = new __dealt_loop{__count, __innermost};
    __loop_start(0, __count, 1, __gnu, __chunk, nullptr, nullptr, nullptr, nullptr);
}

template <class _Tp> bool __deal(int *__last, _Tp *__lower, _Tp *__upper) {
    __dealt_loop *__loop = __innermost;
    long __first, __end;
    if (__loop_next(&__first, &__end)) {
        *__lower = __first;
        *__upper = __end - 1;
        *__last = __end == __loop->__count;
        return true;
    }
    __loop_end();
    __innermost = __loop->__outer;
    delete __loop;
    return false;
}

#define __GPU_STAGES_KMPC(result, name) extern "C" result __gpu_stages__kmpc_##name
#define __GPU_STAGES_KMPC_AS(result, name, ...)                                                    \
    __GPU_STAGES_KMPC(result, name)(void *, int) {                                                 \
        return __VA_ARGS__;                                                                        \
    }

__GPU_STAGES_KMPC(void, fork_call)(void *, int __count, void (*__body)(int *, int *, ...), ...) {
    __region __what = {__body, {}};
    va_list __arguments;
    va_start(__arguments, __body);
    for (int __i = 0; __i < __count; __i++)
        __what.__variables[__i] = va_arg(__arguments, void *);
    va_end(__arguments);
    const unsigned __threads = __threads_asked, __binding = __binding_asked;
    __threads_asked = __binding_asked = 0;
    __parallel(__run_region, &__what, __threads, __binding);
}

__GPU_STAGES_KMPC(void, push_num_threads)(void *, int, int __threads) {
    __threads_asked = __threads;
}

// Both libraries number the policies alike.
__GPU_STAGES_KMPC(void, push_proc_bind)(void *, int, int __policy) {
    __binding_asked = __policy;
}

__GPU_STAGES_KMPC(void, serialized_parallel)(void *, int) {
    __threads_asked = __binding_asked = 0;
    __parallel_start(nullptr, nullptr, 1);
}

#define __GPU_STAGES_LOOP(suffix, T)                                                               \
    __GPU_STAGES_KMPC(void, for_static_init_##suffix)(void *, int, int __schedule, int *__last,    \
                                                      T *__lower, T *__upper, T *__stride, T,      \
                                                      T __chunk) {                                 \
        __share_loop(__schedule, __last, __lower, __upper, __stride, __chunk);                     \
    }                                                                                              \
    __GPU_STAGES_KMPC(void, dispatch_init_##suffix)(void *, int, int __schedule, T, T __upper, T,  \
                                                    T __chunk) {                                   \
        __start_dealing(__schedule, __upper + 1L, __chunk);                                        \
    }                                                                                              \
    __GPU_STAGES_KMPC(int, dispatch_next_##suffix)(void *, int, int *__last, T *__lower,           \
                                                   T *__upper, T *) {                              \
        return __deal(__last, __lower, __upper);                                                   \
    }
__GPU_STAGES_LOOP(4, int)
__GPU_STAGES_LOOP(4u, unsigned)
__GPU_STAGES_LOOP(8, long)
__GPU_STAGES_LOOP(8u, unsigned long)

// The answer 1 has each thread add its part itself. Where the construct waits, clang adds a
// barrier.
#define __GPU_STAGES_REDUCTION(name)                                                               \
    __GPU_STAGES_KMPC(int, name)(void *, int, int, size_t, void *, void *, void *__name) {         \
        __lock(__name);                                                                            \
        return 1;                                                                                  \
    }                                                                                              \
    __GPU_STAGES_KMPC(void, end_##name)(void *, int, void *__name) {                               \
        __unlock(__name);                                                                          \
    }
__GPU_STAGES_REDUCTION(reduce)
__GPU_STAGES_REDUCTION(reduce_nowait)

__GPU_STAGES_KMPC(int, global_thread_num)(void *) {
    return 0;
}

__GPU_STAGES_KMPC(void, flush)(void *) {
    __sync_synchronize();
}

__GPU_STAGES_KMPC_AS(void, end_serialized_parallel, __parallel_end())
__GPU_STAGES_KMPC_AS(void, for_static_fini, void())
__GPU_STAGES_KMPC_AS(void, dispatch_deinit, void())
__GPU_STAGES_KMPC_AS(void, barrier, __barrier())
__GPU_STAGES_KMPC_AS(int, single, __single())
__GPU_STAGES_KMPC_AS(void, end_single, void())
__GPU_STAGES_KMPC_AS(int, master, __thread_number() == 0)
__GPU_STAGES_KMPC_AS(void, end_master, void())
} // namespace __gpu_stages
#endif
