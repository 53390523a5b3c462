// nvcc's attributes. Those that clang would ignore become marks, which lib/dialect/marks.c reads.
#pragma once

// The toolkit takes clang for nvcc's host compiler, and refuses recent ones.
#undef __NV_NO_HOST_COMPILER_CHECK
#define __NV_NO_HOST_COMPILER_CHECK 1

// The toolkit's internal headers warn when they are included from outside.
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include <crt/host_config.h>
#include <crt/host_defines.h>

// Gives threadIdx and its kin the types that nvcc does; lib/dialect/variables.c turns them to
// registers.
#define __STORAGE__ extern const __device__

// These define something that is built into nvcc.
#define __GPU_STAGES_INLINE inline __device__ __attribute__((always_inline, nodebug))
#define __GPU_STAGES_BUILTIN extern "C" __GPU_STAGES_INLINE
#define __GPU_STAGES_FORWARD(T, name, parameters, ...)                                             \
    __GPU_STAGES_BUILTIN T name parameters {                                                       \
        return __VA_ARGS__;                                                                        \
    }

// Unlike an annotation, a section also marks a variable that another file defines.
#undef __managed__
#define __managed__ __device__ __attribute__((section("gpu_stages.managed")))

#undef __nv_pure__
#define __nv_pure__ __attribute__((pure))
#undef __inline_hint__
#define __inline_hint__

#ifdef __CUDA_ARCH__
#define __GPU_STAGES_MARK(...) __attribute__((annotate(__VA_ARGS__)))
#else
#define __GPU_STAGES_MARK(...)
#endif

// clang takes any const variable for one of these.
#undef __constant__
#define __constant__ __location__(constant) __GPU_STAGES_MARK("gpu_stages.constant")

#ifndef __CUDA_ARCH__
// As under nvcc, the host registers every kernel that is instantiated, also in dead code.
// lib/dialect/lambda_numbers.c needs both sides to list the same kernels.
#undef __global__
#define __global__ __attribute__((global, used))
#elif defined(__CUDACC_RDC__)
// clang marks only a kernel's definition, but device code can launch one of another file.
#undef __global__
#define __global__ __attribute__((global)) __GPU_STAGES_MARK("gpu_stages.kernel")
#endif

#undef __maxnreg__
#define __maxnreg__(count) __GPU_STAGES_MARK("nvvm.maxnreg", count)
#undef __cluster_dims__
#define __cluster_dims__(...) __GPU_STAGES_MARK("nvvm.cluster_dim" __VA_OPT__(, ) __VA_ARGS__)

// Takes (x, y, z) for the block, and maybe a second such tuple for the cluster.
#undef __block_size__
#define __block_size__(...) __GPU_STAGES_BLOCK_SIZE(__VA_ARGS__, (1, 1, 1), )
#define __GPU_STAGES_BLOCK_SIZE(block, cluster, ...)                                               \
    __GPU_STAGES_MARK("nvvm.blocksareclusters") __GPU_STAGES_BLOCK block __cluster_dims__ cluster
#define __GPU_STAGES_BLOCK(...) __GPU_STAGES_MARK("nvvm.reqntid", __VA_ARGS__)
