// Reports an error in the source without the retries that follow an error of clang's. If nvcc's
// preprocessed text proves the error, as for most typos, not even nvcc's front end has to run.
#pragma once

#include "options/options.h"

// Has this process's parses fail, with nvcc's exit status, as soon as nvcc is known to reject the
// source too. `read_nvcc_options` returns the configured options with nvcc's flags.
void enable_source_error_check(const Options *(*read_nvcc_options)(const void *context),
                               const void *context);
