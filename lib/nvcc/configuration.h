// Derives the settings of the stages from the sub-commands that nvcc would run, so that no table
// has to imitate its quoting, its order of flags or its defaults.
#pragma once

#include "nvcc/plan.h"

// Applies `options->nvcc_flags` and `options->architecture_flags` to the other fields, and returns
// nvcc's plan. A plan that is rejected or has an obstacle leaves the options incomplete.
//
// The plan is for C++17 if the flags name a standard that nvcc does not know, such as C++23.
NvccPlan try_configure_from_nvcc(Options *options);

// The same for a tool that cannot pass its command on to nvcc: it fails instead. Also rejects an
// unsupported flag, unless nvcc may compile the source.
void configure_from_nvcc(Options *options);

// options_parse() and options_require_files(), then configure_from_nvcc() if the arguments hold any
// of nvcc's flags.
Options *parse_and_configure(const Words *arguments, guint min_inputs, guint max_inputs);

// Sets `ptx_version` to that of assembler_ptx_version(), which is cached here.
void resolve_ptx_version(Options *options);
