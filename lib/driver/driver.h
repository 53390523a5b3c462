// An nvcc command line through the stages, or through nvcc where they cannot do it.
#pragma once

#include "options/options.h"

// Does what `nvcc`, or the default one if that is null, would do with `arguments`, which parse to
// `command`. Returns only on success.
void run_nvcc_command(const char *nvcc, Options *command, const Words *arguments);

// Becomes the command, with one line that says why; in strict mode, fails.
_Noreturn void pass_on_command(const Words *command, const char *reason);
