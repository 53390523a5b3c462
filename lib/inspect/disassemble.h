// Runs nvdisasm. It takes a quarter of a second to start, so it does several dumps at once.
#pragma once

#include "inspect/kernels.h"

// NULL if there is none on PATH or in the toolkit.
const char *find_nvdisasm(void);
extern const char nvdisasm_advice[];

typedef struct {
    const GPtrArray *wanted; // the only kernels that are needed, in the order of asking; or NULL
    GHashTable *ahead;       // from a Dump to its Run, until that is asked for
} Disassembler;

char *disassemble(Disassembler *disassembler, const Dump *dump);
