// Which sources, headers and programs there are, and the state of each.
#pragma once

#include "support/file.h"

typedef struct {
    GHashTable *files;            // from a path to its Stamp
    Words *generated_directories; // the named trees that lie below a skipped one
} Listing;

Listing listing_new(void);

// Adds a file of any kind.
void listing_add_file(Listing *listing, const char *path);

// Adds the sources and headers in and below `trees`, except below `skipped`. Passes over hidden
// directories, caches and build trees. Of a tree below `skipped`, adds only the headers directly in
// it.
void listing_add_trees(Listing *listing, const Words *trees, const Words *skipped);

bool is_within(const char *path, const char *directory);

// Keeps a table of files between runs. NULL if there is none to load.
void files_save(const char *path, GHashTable *files);
GHashTable *files_load(const char *path);
