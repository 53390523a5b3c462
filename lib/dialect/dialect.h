// What makes clang take nvcc's dialect, with nvcc's meaning.
#pragma once

#include "clang/compile.h"
#include "ir/module.h"

// Runs on what clang made of either half, and of a kernel in C.
void dialect_fix_module(LLVMModuleRef module, const Compile *compile);

// The repairs of one half of a source, so far.
typedef struct {
    GHashTable *texts; // from a path to the text that stands in for it
    GString *history;  // the diagnostics of all rounds
    int rounds;
    bool guessed_wrongly; // so only sure repairs are made
} Repairs;

Repairs repairs_new(void);

// After a failed compile: may change the repaired texts, and returns whether to retry.
bool dialect_repair(const Compile *compile, const char *diagnostics, Repairs *repairs);

// `diagnostics`, unless they say that a template whose body a repair removed is instantiated. Then
// it is the earlier error in that body, with the notes on the instantiation.
char *restore_hidden_error(const char *diagnostics, const Repairs *repairs);
