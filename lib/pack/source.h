// One source's part of a pack, read from its image files or from another pack.
#pragma once

#include "pack/image_file.h"
#include "pack/reader.h"
#include "support/words.h"

typedef struct {
    const char *path;
    GArray *images;   // of ImageFile
    GArray *assembly; // of ImageFile: the PTX from which a cubin of that target was made
    int zstd_level;   // 0 for no compression
} SourceFiles;

typedef struct {
    PackImage record; // but for its offset and checksum
    const void *stored;
} SourceImage;

typedef struct {
    const char *symbol, *name, *signature;
    const char *file;
    uint32_t line;
    GPtrArray *forms; // an ImageKernel for each image that has it; entry.image counts in the source
} SourceKernel;

typedef struct {
    const char *path;
    GArray *images;   // of SourceImage
    GArray *kernels;  // of SourceKernel
    Words *variables; // their symbols
} PackedSource;

// What the flags that nvcc gives to fatbinary ask for; the last wins.
int zstd_level_of(const Words *fatbin_flags);

PackedSource source_from_files(const SourceFiles *files);

// An array of PackedSource, which point into the pack. `path` names it in errors.
GArray *sources_of_pack(const PackIndex *index, const char *path);
