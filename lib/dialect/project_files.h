// The files that a compilation has read, other than the headers of the toolchain.
#pragma once

#include "options/options.h"

// Selects from `dependencies` what is not in the C++ library, the CUDA toolkit, clang or GPU
// Stages.
Words *select_project_files(const Options *options, const Words *dependencies);
