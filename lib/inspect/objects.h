// Proves that dumps describe the objects as they are now, by comparing them with the objects'
// fatbins. A compiler cache or nvcc can write an object and leave its dumps stale or absent; the
// object's own images then take their place.
#pragma once

#include "inspect/dumps.h"

// Like find_dumps, but also covers the objects in and below `paths`. `object_list`, unless it is
// nullptr, is a file that names one object on each line, and then only those count.
GPtrArray *find_current_dumps(const Words *paths, const char *object_list);
