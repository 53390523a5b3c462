// The kernels of the source numbered SOURCE.
#pragma once

#include "steps.h"

#include <utility>

template <int Source, int Number>
__global__ void step(unsigned count, float factor, const float *in, float *out) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    float sum = Source;
    for (int tap = 0; tap <= Number % 4; tap++)
        sum += in[i + tap] * (Number + tap + factor);
    out[i] = Number % 3 ? sum : __expf(sum);
}

template <int... Numbers> static bool enlist(std::integer_sequence<int, Numbers...>) {
    return ((steps[SOURCE][Numbers] = (const void *)step<SOURCE, Numbers>) && ...);
}

static const bool is_enlisted = enlist(std::make_integer_sequence<int, EACH>());
