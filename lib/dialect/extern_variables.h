// Defines the device variables that a source only declares, as nvcc does without -rdc (its warning
// 20044). OptiX programs rely on it for their launch parameters.
//
//   @params = external addrspace(4) global %struct.Params
//
// becomes a zero-initialised definition that the host or the driver may set.
#pragma once

#include "clang/compile.h"
#include "ir/module.h"

void define_extern_device_variables(LLVMModuleRef module);

// Fails if host code uses such a variable: clang makes no host copy to register for a declaration.
// `dependencies` are the files that the source read.
void reject_host_use_of_extern_variables(LLVMModuleRef module, const Compile *compile,
                                         const Words *dependencies);
