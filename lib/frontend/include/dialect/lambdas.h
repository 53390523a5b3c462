// nvcc's traits of extended lambdas. clang needs no stand-in for a device lambda on the host, so
// every lambda answers as a __host__ __device__ one does. Code that asks whether a lambda is for
// the device alone goes to nvcc, except libcu++, which asks only to forbid what works here.
#pragma once

namespace __gpu_stages {
// clang spells the function as "... [_Tp = (lambda at file:line:column)]".
template <class _Tp> constexpr bool __is_lambda() {
    return __builtin_strncmp(__builtin_strchr(__PRETTY_FUNCTION__, '='), "= (lambda at ",
                             sizeof "= (lambda at " - 1) == 0;
}

template <class _Tp, bool __is_library> constexpr bool __is_device_lambda() {
    static_assert(__is_library || !__is_lambda<_Tp>(),
                  "clang cannot tell whether a lambda is __device__; use GPU_FRONTEND nvcc");
    return false;
}
} // namespace __gpu_stages

// Only libcu++ names its types with a leading underscore.
#define __nv_is_extended_device_lambda_closure_type(...)                                           \
    ::__gpu_stages::__is_device_lambda<typename ::std::remove_cv<__VA_ARGS__>::type,               \
                                       (#__VA_ARGS__)[0] == '_'>()
#define __nv_is_extended_device_lambda_with_preserved_return_type(...)                             \
    __nv_is_extended_device_lambda_closure_type(__VA_ARGS__)
#define __nv_is_extended_host_device_lambda_closure_type(...)                                      \
    ::__gpu_stages::__is_lambda<typename ::std::remove_cv<__VA_ARGS__>::type>()
