// LLVM takes a zero divisor and an uninitialised condition for impossible, and deletes code that
// nvcc keeps. Neither traps on a GPU.
//
//   before: %q = sdiv i32 %a, %b ; %z = icmp eq i32 %b, 0 ; br i1 undef, ...
//   after:  %q = sdiv i32 %a, (%b == 0 ? 1 : %b) ; %z = icmp eq i32 %b, 0 ; br i1 true, ...
#pragma once

#include <llvm-c/Core.h>

// Before inlining: hides each variable divisor behind a freeze, since its tests are not known yet.
void freeze_divisors(LLVMValueRef function);

// After inlining: removes the freezes, and makes the changes above.
void define_undefined_operands(LLVMValueRef function);
