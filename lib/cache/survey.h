// The state of the files that a parse read. If two surveys agree, the preprocessor reads the same
// text in the same order, wherever the files lie.
#pragma once

#include "cache/fingerprint.h"
#include "cache/places.h"
#include "cache/race_check.h"

typedef struct {
    const char *path;
    Stamp stamp;
    const Fingerprint *fingerprint; // NULL if it is missing
    int anchor;                     // as anchor_of gives it
    bool is_project;                // rather than the toolchain's
    GString *finds; // where the names in it, and its own, lead to a file; NULL if nowhere
} Surveyed;

typedef struct {
    GArray *files;   // Surveyed, in the order given
    unsigned traits; // those of scan.h that count, in any of them
    bool is_whole;   // none is missing
} Survey;

// The first file is the one that clang was given. `check`, which may be NULL, gets to note every
// file that the answer rests on.
Survey survey_files(const Options *options, const Places *places, const Words *paths,
                    RaceCheck *check);

// Whether the project's files are still those that were surveyed.
bool survey_still_holds(const Survey *survey);

static inline Surveyed *surveyed_at(const Survey *survey, guint index) {
    return &g_array_index(survey->files, Surveyed, index);
}
