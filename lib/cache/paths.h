// The paths that a parse leaves in its result, through __FILE__ or debug information. Those in
// debug information can be exchanged for another checkout's. Any other ties the result to its
// checkout.
#pragma once

#include "cache/entry.h"
#include "cache/key.h"
#include "cache/survey.h"

typedef struct {
    char *seen;       // for each file, whether the result is tied to its path: manifest.h's letters
    const char *note; // on the paths that can be exchanged, to put before the result's own notes
} PathUse;

PathUse find_path_use(const Key *key, const Places *places, const Survey *survey, GBytes *result);

// A result with such a note, as a parse of `paths` would give it. It has no body if that fails.
Entry with_paths_from_here(const Entry *result, const Places *places);

// All that the result could show of a path, given -ffile-prefix-map and its kin.
void append_shown_path(GString *text, const Key *key, const char *path, bool is_seen);

// Whether the result has debug information, which may name the current folder too.
bool describes_sources(const Key *key);
