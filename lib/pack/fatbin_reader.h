// Reads the images out of NVIDIA's fatbins, and the fatbins out of host objects.
#pragma once

#include "support/elf_view.h"
#include "toolchain/arch.h"

typedef enum { FATBIN_PTX = 1, FATBIN_CUBIN = 2 } FatbinImageKind; // LTO IR has other values

typedef struct {
    FatbinImageKind kind;
    Arch arch;
    GBytes *contents; // decompressed, and followed by a NUL; may end in padding
} FatbinImage;

bool has_fatbin_magic(GBytes *bytes);

// Returns an array of FatbinImage. Fails, naming `path`, unless `bytes` holds complete fatbins.
GArray *read_fatbin(GBytes *bytes, const char *path);

// The same check, without decompressing anything.
void require_intact_fatbin(GBytes *bytes, const char *path);

// The contents of the object's fatbin section, or nullptr. Borrows from `object`.
GBytes *find_embedded_fatbin(const ElfView *object);
