// Runs the sub-commands of an nvcc plan for one source: each through the cache, the host side
// beside the device side, and ptxas one kernel at a time.
#pragma once

#include "driver/archive.h"
#include "nvcc/plan.h"

// A goal names the last file to make. Beside these, each dump is one, as in "sm_90/cubin".
#define GOAL_OUTPUT "output" // the command's own, and every dump
#define HOST_SIDE "host"     // an empty file, if nvcc's front end accepts the host side
#define PREPROCESSED_SUFFIX                                                                        \
    ".ii" // after HOST_SIDE or an architecture: that side's preprocessed text

typedef struct {
    Archive *files;    // by goal; null after an error
    GString *messages; // the warnings, or the error
    int exit_status;   // of the sub-command that failed
} NvccRun;

// Adds the source and the headers that it reads to `dependencies`.
NvccRun run_nvcc_plan(const NvccPlan *plan, const char *goal, const char *source,
                      const Options *options, Words *dependencies);

// Whether the run failed in the toolkit's check of the host compiler, which says nothing about the
// source.
static inline bool is_host_compiler_rejected(const NvccRun *run) {
    return !run->files && strstr(run->messages->str, "host_config.h");
}
