// What the host compiler and clang say about themselves and about a set of flags. Every answer is
// cached (probe.h).
#pragma once

#include "options/options.h"

typedef struct {
    const Options *options;
    const char *path;
} HostCompiler;

// The directory of the GCC whose C++ library the compiler uses; null if it does not say.
char *find_gcc_directory(const HostCompiler *compiler);

// Adds -U and -D for each predefined macro that `host_only_flags` change, such as __FAST_MATH__.
// nvcc preprocesses device code with those flags too.
void add_implied_macros(Words *macros, const HostCompiler *compiler, const Words *common_flags,
                        const Words *host_only_flags);

// The warnings that the compiler gives under `flags`, as clang/warnings.h reads them.
char *list_host_warnings(const HostCompiler *compiler, const Words *flags);

// Whether GCC lists the flag among those that control optimisation.
bool is_optimization_flag(const HostCompiler *compiler, const char *flag);

Words *find_flags_unknown_to_clang(const Options *options, const Words *flags);
