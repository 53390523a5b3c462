// Translates the options of cicc, nvcc's device compiler, into the settings of the stages.
#pragma once

#include "nvcc/plan.h"

// Sets `options->unsupported` for an option that the stages have no equivalent of.
void configure_from_device_compiler(Options *options, const NvccCommand *cicc);
