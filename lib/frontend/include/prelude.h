// Read before every CUDA source, as nvcc reads cuda_runtime.h.
//
// The toolkit's own headers declare the dialect, so overloads and types are nvcc's. The headers in
// dialect/ supply what nvcc's compiler has built in, and lib/dialect finishes the job on the IR.
#pragma once
#pragma clang system_header

// The order matters: each header prepares the ground for the next.
// clang-format off
#include "dialect/macros.h"
#include "dialect/max_align.h"
#include "dialect/diagnostics.h"
#include "dialect/attributes.h"
#include "dialect/c_library.h"
#include "dialect/math.h"
#include "dialect/lambdas.h"
#include "dialect/repairs.h"
#include "dialect/atomics.h"
#include "dialect/threads.h"
#include "dialect/memory.h"
#include "dialect/simd.h"
#include "dialect/textures.h"
#include "dialect/device_runtime.h"
#include <cuda_runtime.h>
#include "dialect/ordered_atomics.h"
#include "dialect/openmp.h"
// clang-format on
