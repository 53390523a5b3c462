// What clang would get wrong in a precompiled header.
#pragma once

#include <stdbool.h>

// Wraps a layer's text so that it fails to compile, and so is not used, if it has such a thing.
char *refusing_hazards(const char *text);

// Whether clang's messages show that it met one.
bool shows_hazard(const char *messages);
