// A source, parsed and linked with one variant's macros, and the kernel that a search means in it.
#pragma once

#include "tune/spec.h"
#include "tune/workshop.h"

typedef struct {
    const Search *search;
    const Variant *variant;
    Order order;
    Product linked;
    // Unless it is skipped:
    const char *symbol;
    GHashTable *fingerprints; // from each kernel's symbol
    GBytes *alone;            // the module without its other kernels, or NULL where all must stay
    GBytes *probe; // with `alone`: the whole module, in which one kernel has an option for ptxas
} VariantBuild;

// A Job for workshop_run_all.
void build_variant(void *variant_build);

// Macros reach the whole source, so they must not change a kernel that nobody has measured.
void require_others_unchanged(const VariantBuild *build, const VariantBuild *by_default);
