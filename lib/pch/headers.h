// The stack of precompiled headers under one source: the prelude, then the source's own layers.
#pragma once

#include "clang/compile.h"

typedef enum { PRECOMPILE_NOTHING, PRECOMPILE_PRELUDE, PRECOMPILE_ALL } Precompile;

typedef struct {
    Words *command;      // clang and its flags, up to the source's own
    Precompile depth;    // how much was precompiled in fact
    GString *warnings;   // those from the precompiled headers
    Words *own_files;    // files in the cache that clang will list as read
    GArray *holds;       // descriptors
    bool is_blocked;     // another process is making a layer, so these are not to be used
    const char *refusal; // clang's errors about a layer that is therefore left out, or NULL
    bool is_refusal_new; // rather than cached
} Headers;

// `repairs` maps a header's path to the text that stands in for it.
Headers headers_prepare(const Compile *compile, Precompile wanted, GHashTable *repairs,
                        bool may_wait);
void headers_release(Headers *headers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Headers, headers_release)
