// The values of shadow variables, the host's counterparts of __device__ and __constant__ variables.
// nvcc gives a const one its initialiser and any other one zero. clang leaves all undefined.
#pragma once

#include "clang/compile.h"
#include "ir/module.h"

// If host code reads a const shadow variable, parses the device side to get its value.
void initialize_shadow_variables(LLVMModuleRef module, const Compile *compile, Words *dependencies);
