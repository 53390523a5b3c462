// The CUDA runtime's container for one source's images.
#pragma once

#include "options/options.h"

// Each image is sm_<arch>=<cubin file> or compute_<arch>=<PTX file>.
GBytes *fatbin_stage(const Words *images, const Options *options);
