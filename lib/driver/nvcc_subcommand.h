// Runs one of nvcc's sub-commands in a temporary directory, through the cache.
#pragma once

#include "cache/key.h"
#include "nvcc/plan.h"
#include "support/process.h"

// What the placeholders of a plan stand for.
typedef struct {
    const NvccPlan *plan;
    const Options *options;
    const char *source;
    const char *directory; // temporary, and removed even after a failure
} NvccWorkspace;

NvccWorkspace open_workspace(const NvccPlan *plan, const Options *options, const char *source);
void close_workspace(const NvccWorkspace *workspace);

// Returns a new copy of `word`, with the temporary directory in place of its placeholder.
char *resolve_work_path(const NvccWorkspace *workspace, const char *word);

// `words` hold placeholders, as do the paths below.
Outcome run_subcommand(const NvccWorkspace *workspace, const Words *words);

// The same, unless the cache has the result. The command may read only `inputs` and the toolchain,
// and write only `outputs`.
Outcome run_cached_subcommand(const NvccWorkspace *workspace, const Words *words,
                              const Words *inputs, const Words *outputs);

// Adds the programs of all sub-commands, and what they read besides the source and its headers.
void add_toolchain_to_key(Key *key, const NvccPlan *plan);
