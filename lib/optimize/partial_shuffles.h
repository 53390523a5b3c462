// A shuffle from an inactive lane yields 0, and warp reductions rely on that. ptxas replaces the
// shuffle of a warp-uniform value with the value itself, which it can prove more often here than
// under nvcc, because warpSize is a constant.
//
//   before: shfl.sync(%ballot, %value, ...)
//   after:  shfl.sync(%ballot, select (lanemask_eq != 0), %value, 0, ...)
#pragma once

#include <llvm-c/Core.h>

// Makes the operand divergent in each shuffle whose mask is a ballot or a partial constant.
void preserve_partial_shuffles(LLVMValueRef function);
