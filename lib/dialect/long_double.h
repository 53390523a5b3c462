// nvcc gives long double the host's layout, but computes with it as double. clang can do only one
// of the two. It gives the layout by default, and then rejects device code that passes such a
// value, as every floating-point literal operator does. That code is parsed again with a long
// double of 8 bytes, which is exact as long as the project stores none.
#pragma once

#include "clang/compile.h"

bool needs_narrow_long_double(const char *diagnostics);

// Fails unless the project's files among `dependencies` name long double only as the type of a
// parameter, a result or a cast.
void reject_stored_long_double(const Compile *compile, const Words *dependencies);
