// The symbols of the host object that nvcc makes from a source.
#pragma once

#include "clang/compile.h"

typedef struct {
    char *name;
    unsigned section_index; // 0 for an undefined symbol
    guint64 offset;
} ObjectSymbol;

// An empty array of ObjectSymbol, which owns the names.
GArray *new_symbol_array(void);

// Runs nvcc without device code generation. Returns the non-local symbols, or nullptr if nvcc
// rejects the source.
GArray *read_nvcc_host_symbols(const Compile *compile);

static inline bool have_same_address(const ObjectSymbol *a, const ObjectSymbol *b) {
    return a->section_index && a->section_index == b->section_index && a->offset == b->offset;
}
