// Reduces clang's warnings to those that nvcc would give, and decides which of them are errors.
//
// nvcc has two sources of warnings. Its own front end sees all code, and follows
// `Options.diagnostics`: entries such as error=177, suppress=all or warn=out_of_order_ctor_init.
// The host compiler sees only host code; `Options.host_warnings` lists what it has enabled, as in
// ",shadow,!sign-compare,", where ! marks an error and * stands for every name.
#pragma once

#include "clang/compile.h"

typedef enum { SEVERITY_SUPPRESSED, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

// Enables those of nvcc's warnings that clang has off by default, if they would be errors.
void add_warning_flags(Words *command, const Options *options);

// The severity of the warning of nvcc's front end that has one of `names`, which commas separate.
Severity get_nvcc_severity(const Options *options, const char *names);

// Prints the warnings in clang's `output` that nvcc has too. Fails if one of them is an error.
void report_warnings(const Compile *compile, const char *output);
