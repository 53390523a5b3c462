// The cache for steps that parse a source, whose other inputs are known only once they have run.
#pragma once

#include "cache/key.h"

// Before it fails, it should add the files that it has read.
typedef GBytes *ParseFunction(const void *context, Words *dependencies);

// What `parse` gives, and the files that it reads, from the cache if they are there. The key has
// the toolchain; the source and where headers are sought are added here.
GBytes *cached_parse(Key *key, const Words *include_flags, ParseFunction *parse,
                     const void *context, Words *dependencies);

// Without the cache. Either way, a parse whose files change under it is run again.
GBytes *uncached_parse(const Options *options, const char *source, ParseFunction *parse,
                       const void *context, Words *dependencies);
