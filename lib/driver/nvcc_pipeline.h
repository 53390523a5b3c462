// Compiles a source with nvcc's own compilers, as cached stages. This is both `GPU_FRONTEND nvcc`
// and the fallback.
#pragma once

#include "driver/nvcc_runner.h"
#include "support/attempt.h"

// Returns the file that `goal` names (nvcc_runner.h), having printed nvcc's warnings, or fails with
// its errors. `rejection` is the failed attempt with clang's stages, or null if there was none.
GBytes *compile_dump_with_nvcc(const char *source, const Options *options, const char *goal,
                               const Attempt *rejection, Words *dependencies);

// The same for GOAL_OUTPUT; writes the output, the depfile and the dumps.
void build_source_with_nvcc(const char *source, const Options *options, const Attempt *rejection);
