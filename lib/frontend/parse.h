// Runs clang on a source, with precompiled headers and, where needed, the dialect's repairs.
#pragma once

#include "clang/compile.h"

// May end the tool, if it can tell that the errors are the source's own. It is called before any
// retry that does not repair an error, since those take much longer than the first parse.
typedef void SourceErrorCheck(const Compile *compile, const char *diagnostics);
void set_source_error_check(SourceErrorCheck *check);

// Returns unoptimised bitcode, having printed clang's warnings, or fails with its errors.
GBytes *parse_source(const Compile *compile, Words *dependencies);
