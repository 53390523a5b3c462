// The syntax of nvcc's command line. What a flag means comes from `nvcc --dryrun` instead (see
// nvcc/configuration.h), so the table has only the flags that take a value or need a special role.
#pragma once

#include "options/options.h"

typedef enum {
    FLAG_FORWARDED,    // goes to `nvcc --dryrun`
    FLAG_ARCHITECTURE, // the same, unless --architectures is given
    FLAG_OWN,          // names a file or selects the phase, and so is applied as `settings`
    FLAG_DROPPED,      // changes only how nvcc schedules its work, or where temporary files go
    FLAG_UNSUPPORTED,  // forwarded, but needs nvcc's own compiler
    FLAG_DRIVER,       // needs nvcc's own driver
} NvccFlagRole;

typedef struct {
    const char *long_name; // without the dashes
    const char *short_name;
    bool takes_value;
    NvccFlagRole role;
    const char *settings; // name=value, separated by spaces, with %s for the flag's value; or null
} NvccFlag;

// The flag that an argument names, or null. Sets `value` to the text that is joined to it, or null.
const NvccFlag *find_nvcc_flag(const char *argument, const char **value);

// `value` is null for a flag that takes none.
void add_nvcc_flag(Options *options, const NvccFlag *flag, const char *value);

// The flags that are dropped or left to nvcc, as Markdown.
char *describe_nvcc_flags(void);
