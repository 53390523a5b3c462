// What a cubin or PTX says about itself.
#pragma once

#include "pack/cursor.h"
#include "pack/format.h"

#include <glib.h>

// What only a cubin says about a kernel. The cursors point into the cubin's bytes.
typedef struct {
    uint32_t symbol_index;
    uint32_t registers;
    uint32_t stack_bytes;    // with the functions that it calls, where the cubin knows them
    uint32_t constant_bytes; // its own banks: parameters and the compiler's constants
    uint32_t barriers;
    Cursor code;
    size_t own_bytes; // of the code, before that of the functions that it calls
    GArray *spills;   // uint32_t offsets of the instructions that spill or refill; NULL for none
    GPtrArray
        *callees; // the symbols of the functions that it refers to; nullptr unless relocatable
} MachineCode;

typedef struct {
    char *symbol;
    char *file;         // the name, without a folder, of the file that defines it; or NULL
    const char *folder; // of that file, if a cubin names it; points into the cubin's bytes
    uint32_t line;      // 0 without line information
    GArray *parameters; // of PackParameter
    PackEntry entry;    // but for its image and parameters
    MachineCode machine;
} ImageKernel;

typedef struct {
    PackTarget target; // a cubin's has no suffix
    int ptx_version;   // 88 for 8.8; 0 for a cubin
    GPtrArray *kernels;
    GPtrArray *variables; // the symbols of those in global and constant memory
    // Of a cubin:
    uint32_t constant_bytes;  // of its __constant__ variables
    uint32_t toolkit_version; // 129 for 12.9; 0 without kernels
    bool is_relocatable;
    bool has_debug_info;  // as -G gives it
    GPtrArray *functions; // of ImageKernel: the device functions of a relocatable cubin
} Image;

// Judges by the header alone.
bool is_cubin(GBytes *bytes);

// Each fails the tool, naming `path`, on anything else.
Image read_cubin(const char *path, GBytes *bytes);
Image read_ptx(const char *path, const char *text);

// The threads of the block that it requires, else its launch bound, else 0.
static inline uint32_t thread_bound_of(const ImageKernel *kernel) {
    const uint32_t *block = kernel->entry.block;
    return block[0] ? block[0] * block[1] * block[2] : kernel->entry.max_threads;
}

// Compilers put a $ in the names that they make up, as for strings.
static inline void image_add_variable(Image *image, const char *symbol) {
    if (!strchr(symbol, '$'))
        g_ptr_array_add(image->variables, g_strdup(symbol));
}

// Where nothing shows otherwise, whatever could hold a pointer may be written through.
static inline uint16_t unproven_flags(uint32_t size) {
    return size >= sizeof(uint64_t) ? PACK_MAY_WRITE : 0;
}

static inline ImageKernel *image_add_kernel(Image *image, const char *symbol) {
    ImageKernel *kernel = g_new0(ImageKernel, 1);
    kernel->symbol = g_strdup(symbol);
    kernel->parameters = g_array_new(FALSE, TRUE, sizeof(PackParameter));
    g_ptr_array_add(image->kernels, kernel);
    return kernel;
}
