// The sub-commands that nvcc would run for one source, read from `nvcc --dryrun`.
//
// A plan names placeholders instead of the source and the temporary directory, so that one cached
// dry run serves every source with the same flags.
#pragma once

#include "options/options.h"

#define SOURCE_PLACEHOLDER "@SOURCE@/source.cu"
#define WORK_PLACEHOLDER "@WORK@"
#define OUTPUT_PLACEHOLDER "@WORK@/output"

typedef enum {
    NVCC_PREPROCESS_HOST,
    NVCC_PREPROCESS_DEVICE,
    NVCC_CUDAFE,
    NVCC_CICC,
    NVCC_PTXAS,
    NVCC_FATBINARY,
    NVCC_COMPILE_HOST,
} NvccCommandKind;

typedef struct {
    NvccCommandKind kind;
    Words *words;       // the program's path comes first
    const char *input;  // the last operand; null for fatbinary
    const char *output; // the value of -o; null if there is none
    char *arch;         // of the device side's commands, such as "sm_90a"; else null
} NvccCommand;

typedef struct {
    GArray *commands;     // NvccCommand, in nvcc's order
    char **environment;   // in which nvcc runs them
    GString *messages;    // nvcc's warnings, or its error
    bool is_rejected;     // by nvcc, so there are no commands
    const char *obstacle; // why only nvcc itself can run the commands; else null
} NvccPlan;

// The plan for `options->phase`, or for an object if there is none.
NvccPlan read_nvcc_plan(const Options *options);

// The first command of that kind, or null.
const NvccCommand *find_command(const NvccPlan *plan, NvccCommandKind kind);

// The command whose output is `path`, or null.
const NvccCommand *find_producer(const NvccPlan *plan, const char *path);

// The word after `option`, or null.
const char *find_option_value(const Words *words, const char *option);

// The options of a ptxas command, without its architecture and its files.
Words *get_ptxas_options(const NvccCommand *command);

static inline const NvccCommand *get_command(const NvccPlan *plan, guint index) {
    return &g_array_index(plan->commands, NvccCommand, index);
}
