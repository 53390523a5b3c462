// One precompiled header in the cache.
#pragma once

#include "clang/compile.h"
#include "support/digest.h"

typedef struct {
    Digest key;
    char *path;     // NULL if clang refused the header
    char *header;   // the file that was compiled
    char *warnings; // what clang said about it
    Words *files;   // what clang read for it, beyond the headers below it
    int hold;       // keeps it in the cache while it is open
    bool is_new;    // clang ran for it just now
    bool is_busy;   // another process is making it, and nothing else is set
} Pch;

typedef struct {
    const Words *command;
    const char *text;
    const Words *folders;     // the include flags in the command, where a new file could matter
    const Words *files_below; // those of the precompiled headers that it builds on
    bool is_trial; // it lacks some of the user's flags, so a failure only costs a second try
    bool is_trace; // the command only preprocesses
} PchRecipe;

// Finds the result of running the command on the text, or makes it.
Pch pch_obtain(const Options *options, const PchRecipe *recipe, bool may_wait);
