// The stages, behind the cache. The stage tools and gpu-nvcc run them only through these.
#pragma once

#include "cache/key.h"

// STEP_DEVICE, STEP_HOST or STEP_INTERFACE. `arch` is NULL for the host.
GBytes *run_parse_step(StepKind kind, const char *source, const Options *options, const Arch *arch,
                       Words *dependencies);

typedef struct {
    StepKind kind; // from STEP_LINK to STEP_CUBIN, or STEP_HOST_OBJECT
    const Options *options;
    const Arch *arch; // NULL for the host
    const char *path;
    GBytes *input;
    const Words *libraries; // only for STEP_LINK
} Step;

GBytes *run_step(const Step *step);

// Adds this machine's processor to the key if one of `flags` is such as -march=native.
void add_processor_if_native(Key *key, const Words *flags);
