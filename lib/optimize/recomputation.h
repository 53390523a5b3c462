// LLVM computes each index once, as early as it can, and keeps it. ptxas spills what does not fit,
// where computing it again would cost less.
#pragma once

#include "ir/values.h"

// What the indices that are used outside their own blocks would take, all at once.
unsigned long long kept_index_registers(LLVMValueRef function);

// Has the block compute the indices that it uses. The originals stay, even if nothing uses them.
void recompute_indices(LLVMBuilderRef builder, LLVMBasicBlockRef block);
