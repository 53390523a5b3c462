// Where a source's intermediate files lie when one process makes them all.
#pragma once

#include "options/options.h"
#include "toolchain/arch.h"

// <dump dir>/sm_<arch>/<dump name>.<suffix>; without an architecture, <dump dir>/<name>.<suffix>.
char *dump_path(const Options *options, const Arch *arch, const char *suffix);

// Writes the file that the command names, or to standard output if its name is "-".
void write_compiler_output(const Options *options, GBytes *contents);

// Removes the source's dumps, except those that a build for `targets` (ArchTarget) would write.
// With NULL it removes them all.
void remove_stale_dumps(const Options *options, const GArray *targets);
