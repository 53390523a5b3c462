// The code that clang adds to the host half, to register and launch kernels.
#pragma once

#include "clang/compile.h"
#include "ir/module.h"

// `id`, of at least 16 hexadecimal digits, tells this object from every other in its program.
void finish_host_module(LLVMModuleRef module, const char *id);

// Makes the lowered module's constants and symbols equal those of nvcc's host compiler, or fails.
// Appends the files that this reads to `dependencies`.
void match_host_compiler(LLVMModuleRef module, const Compile *compile, Words *dependencies);
