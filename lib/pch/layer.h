// One precompiled header, as planned.
#pragma once

#include "support/words.h"

typedef struct {
    const char *text; // directives, in a form that other sources can agree on
    bool has_user_headers;
    size_t skip; // the source's bytes that it stands for; 0 if reading them again does nothing

    // The layer is read earlier than the source would read it. It is void if it mentions a macro
    // that the source defines first, or reads a header that is by then half read. Each may be NULL.
    const Words *skipped_macros; // as -D flags
    const Words *open_headers;

    bool is_library; // although it lies in the user's folders
} Layer;
