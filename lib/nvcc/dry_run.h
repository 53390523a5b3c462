// The command line of `nvcc --dryrun`.
//
// nvcc splits values at commas and passes them through a shell. A value that is meant literally,
// such as a definition from a CMake property, therefore goes to nvcc as a placeholder. So does
// every plain definition and path, which lets targets and checkouts share one cached dry run.
#pragma once

#include "options/options.h"

// Appends each literal value to `literals`.
Words *make_dry_run_command(const Options *options, Words *literals);

// Replaces the placeholders in the words of a sub-command.
void restore_literals(Words *words, const Words *literals);
