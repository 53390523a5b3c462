// Code reads local arrays of bytes as words. That works under nvcc, which aligns them for vector
// accesses.
//
//   before: alloca [64 x i8], align 1
//   after:  alloca [64 x i8], align 16
#pragma once

#include <llvm-c/Core.h>

// Aligns each alloca to the largest power of two, up to 16, that does not exceed its size.
void align_local_arrays(LLVMValueRef function);
