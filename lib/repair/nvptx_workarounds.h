// Rewrites the IR that LLVM 22's NVPTX back end miscompiles, crashes on or takes exponential time
// for. It runs last, because the optimiser would undo it. Each workaround has its IR above it.
#pragma once

#include <llvm-c/Core.h>

void apply_nvptx_workarounds(LLVMModuleRef module);
