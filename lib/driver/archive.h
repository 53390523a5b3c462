// Several named files as one cache entry.
#pragma once

#include <glib.h>

typedef GVariantDict Archive;

Archive *make_archive(void);
void add_archived_file(Archive *archive, const char *name, GBytes *contents);

// Returns the contents, followed by a NUL; null if there is no such file.
GBytes *get_archived_file(Archive *archive, const char *name);

// Leaves the archive empty.
GBytes *serialize_archive(Archive *archive);
Archive *deserialize_archive(GBytes *bytes);
