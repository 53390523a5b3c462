// What a source or header could depend on besides the files that clang lists, read from its text
// without preprocessing. Every answer errs towards "yes".
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    USES_TIME = 1 << 0, // a macro such as __DATE__
    USES_ARCH_LIST = 1 << 2,
    INCLUDES_BY_MACRO = 1 << 3,
    ASKS_BY_MACRO = 1 << 4, // __has_include(MACRO)
} Trait;

// How a directive names a file.
enum { NAME_QUOTED = '"', NAME_ANGLED = '<', NAME_ASKED = '?' };

// Returns the text's traits. Adds a line to `names` for each file name: its kind, then the name.
unsigned scan_source(const char *text, GString *names);

// For a line of those.
static inline char *name_in(const char *line) {
    return g_strndup(line + 1, strcspn(line + 1, "\n"));
}

static inline const char *next_name(const char *line) {
    return strchr(line, '\n') + 1;
}

// Going by its suffix.
bool is_header(const char *path);
