// Tells whether a kernel is still the one that was measured.
#pragma once

#include "ir/module.h"
#include "support/digest.h"
#include "units/ir_text.h"

typedef struct {
    const IrText *parts; // NULL for a module that cannot be cut
    const char *whole;   // its text then
    GRegex *incidentals;
} Fingerprinter;

// For a linked, unoptimised module, which it leaves as it is.
Fingerprinter fingerprinter_new(LLVMModuleRef module);

// Covers all that the kernel reaches; not other kernels, marks, line tables or the source's path.
Digest fingerprint_of(const Fingerprinter *fingerprinter, const char *symbol);

// Reports each tuned kernel that has changed, and takes its recipe away.
void drop_stale_recipes(LLVMModuleRef module);
