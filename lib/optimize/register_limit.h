// nvcc leaves a large array in local memory if triangular loops without `#pragma unroll` index it,
// so its kernel can be launched with 1024 threads. Our unrolling moves the array to registers, and
// must not cost the kernel that block size.
//
//   before: define ptx_kernel void @k() { alloca [10 x [10 x float]] ...
//   after:  define ptx_kernel void @k() "nvvm.maxnreg"="64" { ...
#pragma once

#include <llvm-c/Core.h>

// Before unrolling: returns whether `function` is a kernel without launch bounds that has such an
// array.
bool has_large_triangular_array(LLVMValueRef function);

// After unrolling: limits the kernel to 64 registers, unless a large array is still in memory.
void limit_registers_for_full_block(LLVMValueRef kernel);
