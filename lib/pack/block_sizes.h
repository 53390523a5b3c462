// Block sizes that the build gives to kernels: `256`, or `transpose=32x8` for one kernel.
#pragma once

#include "options/options.h"
#include "pack/image.h"
#include "support/words.h"

typedef struct {
    char *kernel; // NULL for all that have no entry of their own
    uint32_t sides[3];
} BlockSize;

// An array of BlockSize. A word that is none is misuse.
GArray *block_sizes_parse(const Words *words);

// The last entry that has the kernel's name, template's name, signature or symbol; else the last
// without a name; else NULL.
const BlockSize *block_size_of(const GArray *sizes, const char *symbol);

// Fails unless a kernel that requires `sides` (or zeros) and allows `most` threads (or 0) can run
// at that size.
void require_block_fits(const BlockSize *size, const uint32_t sides[3], uint32_t most,
                        const char *path, const char *symbol);

// For an entry that names none of one source's kernels. Since another source may have it, this
// fails only if the name is nearly that of a kernel here, and else warns.
void check_names_in_source(const GArray *sizes, const Words *symbols, const char *path);

// Ready-made PTX, with the sizes as its kernels' .reqntid.
char *ptx_with_block_sizes(const char *text, const char *path, const Options *options);

// Fails if an entry names no kernel of these images, or a kernel lacks its size.
void check_block_sizes(const GArray *sizes, const Words *image_files);
