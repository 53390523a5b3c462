// The syntax of the host compiler's flags.
#pragma once

#include "support/words.h"

// The environment variables that add include directories; the list ends in null.
extern const char *const include_path_variables[];

// Whether the host compiler reads the next word as this flag's value.
bool host_flag_takes_value(const char *word);

// A flag and its value, which may be null, as one new word.
char *join_host_flag(const char *flag, const char *value);

bool is_include_directory_flag(const char *flag);

// The directory in such a flag.
const char *include_flag_folder(const char *flag);
