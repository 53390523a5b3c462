// Finds the files that a dump came from. Dumps name no build folder, so this goes by their paths.
#pragma once

#include "inspect/dumps.h"

// `relative` as seen from the nearest folder at or above `start` that has it, or NULL.
char *find_above(const char *start, const char *relative);

// CMAKE_BUILD_TYPE in the cache of the build tree that holds `path`, or nullptr.
char *find_build_type(const char *path);

// The source's full path, or NULL.
char *find_source_of(const Dump *dump);
