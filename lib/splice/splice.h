// ptxas's cubin for a whole file, from runs of ptxas on parts of it.
#pragma once

#include "splice/assemble.h"
#include "units/store.h"

// The last PTX that was assembled with the same settings, and its cubin. Both NULL if none was.
typedef struct {
    const char *ptx;
    GBytes *cubin;
} Previous;

// Keeps the kernels that did not change, and spreads the rest over spare cores. NULL where that
// would not pay, or is not fully understood, or ptxas has anything to say.
GBytes *splice_cubin(const Assembly *job, GBytes *ptx, const Previous *previous);

// `cubin`, which was made from `ptx`, with some kernels assembled again under the job's flags. NULL
// where that is not fully understood. The store keeps what ptxas made of them, for the next time.
GBytes *splice_kernels(const Assembly *job, GBytes *ptx, GBytes *cubin, const Words *kernels,
                       Store *store);
