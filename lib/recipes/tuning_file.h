// The file of gpu-tune's winners, version 1:
//
//   [tuning]
//   version = 1
//
//   [blur on sm_90]           one for each kernel and architecture; the name is only a label
//   source = kernels/blur.cu  from this file's folder
//   symbol = _Z4blurPKfPf
//   arch = sm_90
//   fingerprint = <hex>       of the kernel that was measured, with these macros
//   macros = TILE=32 BLOCK=8  quoted as in a shell
//   launch-macros = BLOCK     those of them that the launch's sizes follow
//   recipe = unroll=8
//   measured = <any text>
//
// A reader skips keys that it does not know. The version changes when an old one would misread.
#pragma once

#include "recipes/recipe.h"
#include "toolchain/arch.h"

typedef struct {
    const char *label;
    const char *source;
    const char *symbol;
    const char *arch;
    const char *fingerprint;
    const Words *macros;
    const Words *launch_macros;
    Recipe recipe;
    const char *measured;
} TuningEntry;

// Of NAME=VALUE.
static inline char *macro_name(const char *macro) {
    return g_strndup(macro, strcspn(macro, "="));
}

// An array of TuningEntry. An empty file has none.
GArray *tuning_read(const char *path);

// Where the entry of the file at `path` says that its source is. NULL if nothing is there.
char *tuned_source_path(const char *path, const TuningEntry *entry);

bool is_entry_for(const char *path, const TuningEntry *entry, const char *source);

// Those of its entries that are for this source.
GArray *tuning_read_for(const char *path, const char *source);

// Adds entries, in place of any for the same kernel and architecture, and keeps the others.
void tuning_update(const char *path, const GArray *entries);
