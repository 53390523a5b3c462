// Runs the passes that give clang's host IR the meaning that the source has under nvcc.
#pragma once

#include "clang/compile.h"
#include "ir/module.h"

void lower_host_module(LLVMModuleRef module, const Compile *compile);
