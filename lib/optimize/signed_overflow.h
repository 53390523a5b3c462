// Makes signed arithmetic wrap unless it computes an address or controls a loop. Hash functions and
// random number generators overflow `int`, and nvcc's code wraps, whereas LLVM derives the sign of
// the result from `nsw` and the range of threadIdx.
//
//   before: %h = mul nsw i32 %x, %y ; %r = srem i32 %h, 1000
//   after:  %h = mul i32 %x, %y     ; %r = srem i32 %h, 1000
#pragma once

#include <llvm-c/Core.h>

// Before inlining, when the users are not known yet: only products with a large odd factor.
void wrap_hash_products(LLVMValueRef function);

// After inlining: all the rest.
void wrap_non_index_arithmetic(LLVMValueRef function);
