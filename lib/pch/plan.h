// Which of a source's leading includes to precompile. The plan follows from the files alone, never
// from the cache, since bitcode differs with and without a layer.
#pragma once

#include "pch/includes.h"
#include "pch/layer.h"

typedef struct {
    GArray *hoisted; // each Layer builds on the one before
    Layer preamble;  // the source's own directives, on any number of those; its text may be NULL
    const char *to_trace; // the leading directives, if a trunk may serve better; else NULL
} Plan;

// The resolver knows the trunk's lines, if there is one already.
Plan plan_layers(const Compile *compile, Resolver *resolver);
