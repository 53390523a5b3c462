// Runs the stage tools for candidates: several at once, each behind the launcher, and each
// distinct step once.
#pragma once

#include "options/options.h"
#include "toolchain/arch.h"

typedef struct Workshop Workshop;

// Works in `folder`, which the launcher's hosts must see too.
Workshop *workshop_new(const char *folder, const Arch *arch, const Words *launcher, guint jobs);

typedef void Job(void *item);

// Calls `work` for each element of the array, and shows the progress.
void workshop_run_all(Workshop *workshop, const char *activity, GPtrArray *items, Job *work);

// What a step made, or why it is skipped. Any other failure ends the tool.
typedef struct {
    GBytes *bytes;
    const char *skipped;
} Product;

typedef struct {
    Workshop *workshop;
    const Options *options;
    const char *subject; // names the candidate in errors
    bool is_probe; // it gets files of its own, so that no candidate displaces its kept kernels
} Order;

Product make_linked(const Order *order, const char *source, const Words *libraries);
Product make_nvcc_ptx(const Order *order, const char *source);
Product make_cubin(const Order *order, GBytes *linked);
