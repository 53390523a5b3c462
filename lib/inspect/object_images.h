// The device images in a build's output, and their comparison with dumps.
#pragma once

#include "inspect/dumps.h"

typedef struct {
    const char *path;
    GArray *images;    // of FatbinImage; empty if the file holds no fatbin
    char *source;      // the file name of its source
    bool has_own_code; // unlike the output of a device link, which repeats other objects' code
} ObjectImages;

// `path` is a relocatable object or a fatbin. Any other file has no images.
ObjectImages read_object_images(const char *path);
void clear_object_images(ObjectImages *object);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ObjectImages, clear_object_images)

// Returns true if each architecture's last image is also in one of `dumps`.
bool dumps_contain_images(const GPtrArray *dumps, const ObjectImages *object);

// The same, and the converse.
bool images_equal_dumps(const ObjectImages *object, const GPtrArray *dumps);

// Returns true if `path` is an object, a fatbin, a cubin or PTX with other code than `dump`.
bool output_contradicts_dump(const char *path, const Dump *dump);

// Appends a Dump for each architecture, named as if it lay in <object>.gpu below `root`. Its files
// are temporary, and removed at exit.
void extract_dumps(GPtrArray *dumps, const ObjectImages *object, const char *source,
                   const char *root);
