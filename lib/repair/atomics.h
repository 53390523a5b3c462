// Atomic operations and fences in forms that PTX lacks.
#pragma once

#include "repair/helpers.h"

// Changes or replaces the instruction with one that promises at least as much.
void repair_atomic(Helpers *helpers, LLVMValueRef instruction);

// NVPTX ignores an atomicrmw's ordering, so it is put into fences. Leaves clang's modules alone,
// where seq_cst stands for CUDA's relaxed atomics.
// `has_old_intrinsics` says whether the input named llvm.nvvm.atomic.load.*.
void fence_ordered_updates(LLVMModuleRef module, bool has_old_intrinsics);
