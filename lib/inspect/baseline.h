// The file that `gpu-inspect check` compares kernels with. baseline.c describes its format.
#pragma once

#include "inspect/kernels.h"

typedef enum { TOLERANCE, BUDGET, REQUIRE, FORBID, PIN } RuleKind;

typedef struct {
    RuleKind kind;
    guint line;
    Figure figure;           // of a tolerance or a budget
    gint64 amount;           // likewise
    bool is_percent;         // of a tolerance
    const char *instruction; // that is required or forbidden
    const char *kernels;     // a pattern
    const char *arches;      // a pattern
    bool was_applied;
    bool was_matched; // a listing has its instruction
} Rule;

typedef struct {
    const char *label, *source, *arch;
    guint line;
    gint64 figures[FIGURE_COUNT]; // UNKNOWN for those that are not gated
    const char *code;             // the digest of its code; NULL if that is not recorded
    bool is_function;
    bool was_found;
} Entry;

typedef struct {
    const char *path;
    Words *toolchain;
    // nullptr in a baseline of release 0.2 or earlier, which has no functions and no callees'
    // stacks.
    const char *build_type;
    bool has_debug_info;
    GPtrArray *rules;
    GString *own_lines; // the rules and comments, as the user wrote them
    GPtrArray *entries;
    GHashTable *by_key;
} Baseline;

// Fails, naming the line, on anything that it does not understand.
Baseline read_baseline(const char *path);

// What a first update starts from.
Baseline default_baseline(const char *path);

bool rule_covers(const Rule *rule, const Kernel *kernel);
bool is_pinned(const Baseline *baseline, const Kernel *kernel);

// In place of a build type that is not known.
#define UNKNOWN_BUILD_TYPE "-"

// Writes the kernels, in their order, under the rules and comments that the baseline has.
void write_baseline(const Baseline *baseline, const GPtrArray *kernels);
