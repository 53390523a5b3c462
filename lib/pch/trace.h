// What the preprocessor's own output says about reading some libraries' headers earlier.
#pragma once

#include "pch/includes.h"

typedef struct {
    Words *movable; // the wanted headers that were read before any obstacle
    Words *macros;  // that the project defined or undefined until then
} Findings;

// An obstacle is a library defining a macro that the project has tested already, or a project's
// directive that changes how later headers are read. `wanted` ends in NULL.
Findings read_trace(const char *trace, const Resolver *resolver, const char *const *wanted);
