// What the repairs in lib/dialect write calls to.
#pragma once
#include <initializer_list>
#include <stddef.h>

namespace __gpu_stages {
// Initialises a variable-length array.
template <class _Tp>
void __fill(_Tp *__array, size_t __bytes,
            std::initializer_list<typename std::remove_cv<_Tp>::type> __values) {
    for (size_t __i = 0; __i < __bytes / sizeof(_Tp); __i++)
        __array[__i] = __i < __values.size() ? __values.begin()[__i] : _Tp();
}

// For an asm statement's output.
template <class _Tp> constexpr _Tp &__writable(const _Tp &__variable) {
    return const_cast<_Tp &>(__variable);
}

// Replaces a throw expression on the device, also as an operand of ?:.
struct __any_value {
    template <class _Tp> __host__ __device__ operator _Tp &() const {
        __builtin_unreachable();
    }
};

[[noreturn]] inline __host__ __device__ __any_value __trap_instead_of_throw() {
    __builtin_trap();
}

// `pointer + __in_bytes()` is a pointer to void that can be moved.
struct __in_bytes {};

template <class _Void> struct __movable {
    _Void *__start;

    __host__ __device__ _Void *operator+(ptrdiff_t __count) const {
        return (char *)__start + __count;
    }
    __host__ __device__ _Void *operator-(ptrdiff_t __count) const {
        return *this + -__count;
    }
};

template <class _Void> constexpr __movable<_Void> operator+(_Void *__start, __in_bytes) {
    return {__start};
}
} // namespace __gpu_stages
