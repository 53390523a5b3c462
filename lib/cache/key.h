// What a step's result follows from, in words that can also tell a user why it missed.
#pragma once

#include "options/options.h"
#include "support/digest.h"
#include "toolchain/arch.h"

typedef enum {
    STEP_DEVICE,
    STEP_HOST,
    STEP_INTERFACE,
    STEP_LINK,
    STEP_OPTIMIZE,
    STEP_PTX,
    STEP_CUBIN,
    STEP_FATBIN,
    STEP_HOST_OBJECT,
    STEP_NVCC,         // a source through all of nvcc's sub-commands
    STEP_NVCC_COMMAND, // one of those
    STEP_KINDS
} StepKind;

const char *step_name(StepKind kind);

typedef struct {
    const Options *options;
    StepKind kind;
    const Arch *arch;   // NULL for a step that has none
    const char *path;   // of the input; no ingredient
    Words *ingredients; // flags, and "<what>=<value>"
    Words *files;       // those that stand behind ingredients
    GArray *stamps;     // of those
    bool is_sound;      // all of them could be read
} Key;

// Starts with this tool, the architecture and the settings that reach the step. Those that name
// the toolchain, or where to find headers, are left for the caller to add by content.
Key key_new(const Options *options, StepKind kind, const Arch *arch, const char *path);

void key_add_bytes(Key *key, const char *what, GBytes *bytes);
void key_add_input(Key *key, const char *what, const char *path);

// For a part of the toolchain, which is read only when it is new.
void key_add_tool(Key *key, const char *what, const char *path);

// False if one of its files has changed since it was added.
bool key_still_holds(const Key *key);
