// Tells whether files stood still while a step read them.
#pragma once

#include "options/options.h"
#include "support/file.h"

typedef struct {
    gint64 start;         // by this machine's clock, in nanoseconds
    Stamp cache_clock;    // of a file touched at the start, as a file server has its own clock
    GHashTable *earlier;  // from a path to the Stamp that it had before the start
    GHashTable *restless; // the paths that may have changed since
    GHashTable *passed;   // the links and folders that this round has looked at
    GHashTable *placed;   // from such a path to when it was put there, as last seen
    int rounds;
} RaceCheck;

// Call it before any file is read. `source` is known beforehand, and so needs no clock.
RaceCheck race_check_start(const Options *options, const char *source);

// Call it after the file was read. `check` may be NULL.
void race_check_note(RaceCheck *check, const char *path, const Stamp *stamp);
void race_check_note_all(RaceCheck *check, const Words *paths);

// The same for the links and folders that lead to a path: through a new link, an old file is new.
void race_check_note_route(RaceCheck *check, const char *path);

static inline bool race_check_passed(const RaceCheck *check) {
    return g_hash_table_size(check->restless) == 0;
}

// Whether any check was told of a file that is dated after the present.
bool race_check_saw_future_date(void);

// False if all was quiet. Else starts the check anew, or fails if files never come to rest.
bool race_check_needs_another_round(RaceCheck *check, const Options *options);
