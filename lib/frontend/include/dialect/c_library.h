// The parts of the C and C++ libraries that device code may call, and the headers that nvcc
// includes unasked. Replaces the toolkit's crt/common_functions.h.
#pragma once
#define __COMMON_FUNCTIONS_H__

// These overload the host's functions. They come first, so that namespace std picks them up too.
extern "C" {
__device__ int printf(const char *, ...);
__device__ void *malloc(__SIZE_TYPE__) __attribute__((nothrow, malloc));
__device__ void free(void *) __attribute__((nothrow));
__device__ int abs(int) __attribute__((nothrow));
__device__ long labs(long) __attribute__((nothrow));
__device__ long long llabs(long long) __attribute__((nothrow));
}

namespace std {
static __GPU_STAGES_INLINE long abs(long a) noexcept {
    return ::labs(a);
}
static __GPU_STAGES_INLINE long long abs(long long a) noexcept {
    return ::llabs(a);
}
} // namespace std

static __GPU_STAGES_INLINE void *memcpy(void *a, const void *b, __SIZE_TYPE__ size) noexcept {
    return __builtin_memcpy(a, b, size);
}

static __GPU_STAGES_INLINE void *memset(void *a, int b, __SIZE_TYPE__ size) noexcept {
    return __builtin_memset(a, b, size);
}

static __GPU_STAGES_INLINE long clock() noexcept {
    return __nvvm_read_ptx_sreg_clock64();
}

// libcu++ redeclares __assert_fail for both sides, which an overload would not survive.
#pragma push_macro("NDEBUG")
#undef NDEBUG
#pragma clang force_cuda_host_device begin
#include <assert.h>
#pragma clang force_cuda_host_device end
#pragma pop_macro("NDEBUG")

// The library's constexpr functions count as device code too, and an explicit instantiation emits
// them all. Device code has no exceptions, so it gets the library's own forms for -fno-exceptions.
#if defined(__CUDA_ARCH__) && __has_include(<bits/exception_defines.h>)
#include <bits/exception_defines.h>
#undef __try
#undef __catch
#undef __throw_exception_again
#define __try if (true)
#define __catch(...) if (false)
#define __throw_exception_again
#endif

#include <assert.h>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __CUDA_ARCH__
extern "C" __device__ void __assertfail(const char *, const char *, unsigned, const char *, size_t);

__GPU_STAGES_BUILTIN __host__ void __assert_fail(const char *__message, const char *__file,
                                                 unsigned __line, const char *__function) noexcept {
    __assertfail(__message, __file, __line, __function, sizeof(char));
    __builtin_unreachable();
}
#endif

extern "C" __device__ void *__cuda_syscall_aligned_malloc(size_t, size_t);

__GPU_STAGES_BUILTIN void *__nv_aligned_device_malloc_impl(size_t size, size_t align) {
    return __cuda_syscall_aligned_malloc(size, align);
}

// clang's <new> has the other forms.
#ifdef __cpp_aligned_new
#define __GPU_STAGES_ALIGNED_NEW(brackets)                                                         \
    inline __device__ void *operator new brackets(size_t size, std::align_val_t align) {           \
        return __cuda_syscall_aligned_malloc(size, static_cast<size_t>(align));                    \
    }                                                                                              \
    inline __device__ void operator delete brackets(void *ptr, std::align_val_t) noexcept {        \
        free(ptr);                                                                                 \
    }                                                                                              \
    inline __device__ void operator delete brackets(void *ptr, size_t,                             \
                                                    std::align_val_t) noexcept {                   \
        free(ptr);                                                                                 \
    }
__GPU_STAGES_ALIGNED_NEW()
__GPU_STAGES_ALIGNED_NEW([])
#endif
