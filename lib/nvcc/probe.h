// Asks a compiler about itself, and caches the answer for as long as it provably stays the same.
#pragma once

#include "options/options.h"
#include "support/process.h"

// Adds the files that decide what `program` does: itself, and the programs that its wrapper scripts
// run. Returns false if a script does more than pass its arguments on, so that it may read others.
bool add_program_files(Words *files, const char *program);

// Names the program that a probe's command ran in its turn, from the command's output. May return
// null.
typedef const char *FindSubprogram(const char *output);

// Runs `command`, or returns the cached output of an earlier successful run with the same
// relevant environment and program files. `find_subprogram` may be null. A run of `clang -###`
// counts as successful even if it reports errors, since those are its answer.
Outcome run_probe(const Options *options, const Words *command, FindSubprogram *find_subprogram);
