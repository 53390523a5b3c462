// `noalias` tells LLVM that no call accesses the memory, but __restrict__ says nothing about other
// threads, which access it during a barrier. Stores before a barrier must stay, and loads after it
// must be repeated.
//
//   before: define void @k(ptr noalias %p) { ... call void @barrier(), !noalias !0
//   after:  define void @k(ptr %p) { ... call void @barrier()
#pragma once

#include <glib.h>
#include <llvm-c/Core.h>

// After inlining: removes alias scopes from the barriers, fences and calls of `function`. If it has
// any, also removes `noalias` from the parameters that may be written and read, and appends those
// of a kernel to `parameters`.
void expose_restrict_to_barriers(LLVMValueRef function, GPtrArray *parameters);

// Restores `noalias` on those of `parameters` that have proved to be only read or only written.
void restore_one_way_restrict(const GPtrArray *parameters);
