// The parts of recipes that act after LLVM has written PTX. Each leaves other kernels as they are.
#pragma once

#include "ir/module.h"
#include "splice/assemble.h"
#include "units/store.h"

// `module` is `bitcode`, parsed, and `ptx` was written from it.
GBytes *apply_ptx_recipes(GBytes *ptx, LLVMModuleRef module, GBytes *bitcode, const Assembly *job);

// Assembles again those kernels that apply_ptx_recipes gave options for ptxas.
GBytes *apply_ptxas_recipes(GBytes *cubin, GBytes *ptx, const Assembly *job, Store *store);
