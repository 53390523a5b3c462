// When a source may fall back to nvcc, and what the user is told about it.
#pragma once

#include "options/options.h"
#include "support/attempt.h"

// False under GPU_STAGES_STRICT, with another front end than auto, and with settings that nvcc's
// code would not follow.
bool allows_fallback(const Options *options);

// An attempt that was never made, because of `options->unsupported`.
Attempt reject_unsupported_flag(const Options *options);

// The first error in the messages of a rejected attempt, as one line.
char *describe_rejection(const Attempt *rejection);

// Prints the one line that says that `source` was compiled by nvcc, and why.
void print_fallback_line(const char *source, const char *cause);

// Returns false if a concurrent build step has already reported on `source`.
bool claim_report(const Options *options, const char *source);

// Ends the tool with the errors of a source, unless claim_report() says that they are shown
// already.
[[noreturn]] void fail_compilation(const Options *options, const char *source, int exit_status,
                                   const char *errors);
