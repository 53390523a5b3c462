// Passes over the host module that reproduce the code of nvcc's host compiler.
#pragma once

#include "ir/module.h"

// Returns the kernel's symbol, or nullptr if `function_name` is not that of a launch stub.
char *get_stub_kernel_name(const char *function_name);

// Gives hidden visibility to the kernels and device variables that the module defines, except those
// marked dllexport (see hides_device_entities), and then removes every such mark.
void hide_device_entities(LLVMModuleRef module);

// Raises the alignment of each atomic access of at most 8 bytes to its size. GCC emits those
// inline, whereas LLVM calls libatomic for an under-aligned one.
void inline_small_atomics(LLVMModuleRef module);

// Removes `global` from its comdat, and adds an alias of it with `name` and `linkage`.
LLVMValueRef add_symbol_alias(LLVMValueRef global, const char *name, LLVMLinkage linkage);
