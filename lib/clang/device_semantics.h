// The clang flags that give device code the semantics that it has under nvcc.
#pragma once

#include "clang/compile.h"

// For CUDA C++ and C, precompiled headers included, so the flags must not depend on the source.
void add_device_semantics_flags(Words *command, const Compile *compile);

// Returns the names of the `const __device__` variables that the text of `compile->source` defines,
// or none if it calls no function such as cudaMemcpyFromSymbol. clang does not emit such a variable
// for the host's sake, so these sources are compiled with -fkeep-static-consts.
Words *find_const_device_variables(const Compile *compile);
