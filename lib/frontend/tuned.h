// Brings a tuning file into a build. Only the front end reads it: later stages follow its marks.
#pragma once

#include "options/options.h"
#include "toolchain/arch.h"

#include <jansson.h>

// A copy to which macros can be added.
Options *with_own_macros(const Options *options);

// Adds NAME=VALUE, in place of any -D of that name.
void define_tuned_macro(Options *options, const char *macro);

// Whether the file changes this source's device half for `arch`, or if that is NULL, its others.
bool tuning_reaches(const Options *options, const char *source, const Arch *arch);

// The options, with the macros that won for this source. Both halves must use them.
const Options *with_tuned_macros(const Options *options, const char *source, Words *dependencies);

// Tells the launchers' header of those that set a launch's sizes, for host code in other files.
void add_launch_macros(json_t *interface, const char *source, const Options *options);

// Gives the kernels of the source's bitcode their recipes.
GBytes *mark_tuned_kernels(GBytes *bitcode, const char *source, const Options *options,
                           const Arch *arch, Words *dependencies);

// Warns of entries whose sources are gone. It looks at other files, so it must not be cached.
void report_lost_entries(GBytes *bitcode, const char *source, const Options *options,
                         const Arch *arch);
