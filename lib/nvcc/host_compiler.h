// Translates the flags of nvcc's preprocessor command, which is the host compiler's, for clang.
#pragma once

#include "nvcc/plan.h"

// Fills in the macros, include directories, language flags, host flags, host warnings and GCC
// directory of `options`. Sets `unsupported` for a flag that clang cannot follow.
void configure_from_host_compiler(Options *options, const NvccCommand *preprocessor);

// Whether the command reads or writes files besides its source, its headers and its object, or
// makes an object without machine code.
bool uses_auxiliary_files(const Words *command);
