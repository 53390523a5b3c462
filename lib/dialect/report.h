// clang's errors as places in source text, and edits to that text.
#pragma once

#include "clang/execution_spaces.h"

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *path;
    char *text;      // with the edits of earlier rounds
    GArray *edits;   // not applied yet
    guint proposals; // those edits, and the ones that were dropped
} SourceFile;

typedef struct {
    SourceFile *file;
    const char *at; // into the file's text
} Place;

typedef struct {
    bool is_error; // else a note on the last error
    char *message;
    Place place;     // where the token is spelt, which may be in a macro's definition
    Place macro_use; // where that macro is used; else the same
} Diagnostic;

typedef struct {
    GArray *diagnostics; // errors and their notes, in order
    GHashTable *files;   // SourceFile by path
    GHashTable *edited;  // text by path, for files that differ from those on disk
} Report;

// Leaves out warnings, and whatever lies in no file.
Report report_parse(const char *output, GHashTable *edited);

// Replaces `length` bytes at a place. An edit that repeats or overlaps another is dropped.
void edit_at(Place place, size_t length, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Turns `length` bytes into spaces, but for the ends of lines.
void blank_at(Place place, size_t length);

SourcePosition get_position(Place place);

guint report_count_proposals(const Report *report);

// Puts the edited texts into `edited`, and frees the report. False if there was no edit.
bool report_finish(Report *report);

static inline Place place_at(Place near, const char *at) {
    return (Place){near.file, at};
}
