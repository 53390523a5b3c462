// One run of the front end.
#pragma once

#include "options/options.h"
#include "support/digest.h"
#include "toolchain/arch.h"

typedef enum { HALF_DEVICE, HALF_HOST } Half;

typedef struct {
    const Options *options;
    Half half;
    Arch arch; // for the host half, the lowest of the source's architectures
    const char *source;
    bool is_c;                   // a kernel in plain C rather than CUDA C++
    bool describes_types;        // for the interface, which is read from debug information
    bool has_narrow_long_double; // as dialect/long_double.h describes
} Compile;

// Tells this object from every other in its program.
static inline Digest object_id(const Compile *compile) {
    return digest_of_text(compile->options->id ? compile->options->id : compile->source);
}

static inline Arch lowest_arch(const Options *options) {
    g_autoptr(GArray) targets = arch_targets_parse(options->architectures);
    return targets->len ? g_array_index(targets, ArchTarget, 0).arch : arch_parse(options->arch);
}
