// The files that an nvcc command line names or implies.
#pragma once

#include "options/options.h"

bool is_cuda_source(const Options *command, const char *input);

guint count_cuda_sources(const Options *command);

// The options that compile input number `index` alone: its output, depfile, dumps and id. If the
// command links, the object lies with the dumps.
Options get_options_for_source(const Options *command, guint index);

// Removes the settings that nvcc does not have, such as --tuning, and returns them.
Words *take_own_settings(Words *arguments);
