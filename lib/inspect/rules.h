// Holds one kernel to a baseline's figures and rules.
#pragma once

#include "inspect/baseline.h"
#include "inspect/listing.h"

// Adds a fault for each figure that got worse, or, for a pinned kernel, changed. Returns a
// description of all that changed, or nullptr.
char *compare_with_entry(Words *faults, const Baseline *baseline, const Entry *entry,
                         const Kernel *kernel);

// Adds a fault for each budget or instruction rule that the kernel breaks.
void apply_rules(Words *faults, const Baseline *baseline, const Kernel *kernel, Lister *lister);

// Those that apply_rules() will disassemble.
GPtrArray *kernels_under_sass_rules(const Baseline *baseline, const GPtrArray *kernels);
