// One build step of CMake or the Ninja rules, with the fallback to nvcc (fallback_files.h).
#pragma once

#include "cache/key.h"

typedef struct {
    StepKind kind;
    const Options *options;
    // Runs the stage on the first input, and adds the files that it reads besides.
    GBytes *(*run_stage)(const Options *options, Words *dependencies);
    bool is_pinned; // its output has code that nvcc would not have, so the source cannot fall back
} Edge;

// Writes the output and the depfile.
void run_edge(const Edge *edge);
