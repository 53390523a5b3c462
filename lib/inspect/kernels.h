// The kernels of a set of dumps, with their figures.
#pragma once

#include "inspect/mix.h"
#include "inspect/occupancy.h"
#include "inspect/request.h"
#include "inspect/source_text.h"
#include "support/digest.h"

typedef struct {
    Dump *dump;
    char *symbol;
    char *name;        // ns::scale<float>
    char *signature;   // ns::scale<float>(float*, int)
    const char *label; // the name if no other in its dump has it, else the signature
    Place place;
    gint64 figures[FIGURE_COUNT];
    MemoryMix memory;
    Launch launch;     // what its occupancy assumes
    const char *limit; // of its occupancy; NULL if that is unknown
    // Without a cubin, these are zero.
    guint symbol_index;
    Digest code;
    // Of relocatable code; see call_graph.h.
    bool is_function;          // a device function, which only a check reads
    Words *callees;            // symbols, or nullptr
    GPtrArray *callers;        // of a function: the kernels that reach it
    gint64 callee_stack_bytes; // the part of stack_bytes that is not its own frame
} Kernel;

// The kernels of the dumps that the request's pattern and architecture select, sorted by source,
// name and architecture. A selection that finds nothing fails.
GPtrArray *read_kernels(const GPtrArray *dumps, const Request *request);

// A pattern with * and ? over its label, signature, symbol, or name without template arguments.
bool kernel_matches(const Kernel *kernel, const char *pattern);

// The same for kernels of two builds that correspond.
char *kernel_key(const char *label, const char *source, const char *arch);
char *key_of(const Kernel *kernel);

// "scale<float> (kernels/a.cu:12, sm_90)".
char *kernel_title(const Kernel *kernel);

// The source as its dump is labelled, or the header that defines it; and the line, if known.
char *kernel_location(const Kernel *kernel);

// The compilers and assemblers that made the kernels, sorted.
Words *toolchain_of(const GPtrArray *kernels);

// A sentence, or NULL if the two are the same or one is unknown.
char *toolchain_change(const Words *old, const Words *new);

// For g_ptr_array_sort: brings the kernels of each dump together.
int compare_by_dump(const void *left, const void *right);
