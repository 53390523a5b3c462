// The changes that a build tool misses, since it only asks whether a file that a step has read is
// now newer than that step's output.
#pragma once

#include "watch/listing.h"

typedef struct {
    GHashTable *files; // as the last look found them
    gint64 last_look;  // in nanoseconds
    gint64 last_build; // likewise
    const Words
        *system; // directories of headers that are not listed, but that a new one could hide
    const Words *generated; // include directories in the build tree
    const char *log;        // the path of the build tool's list of its outputs, or nullptr
} History;

// Describes one such change, or returns NULL.
char *find_unseen_change(const History *history, GHashTable *files);

// Adds the files that are gone, so that one which comes back with an old date is known.
void keep_missing_files(const History *history, GHashTable *files);
