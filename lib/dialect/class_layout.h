// Gives classes the host compiler's layout, on both sides.
//
// A derived class puts members in the tail padding of its base unless that is a POD. For clang, a
// defaulted or deleted constructor leaves a class a POD. For GCC it does not if it is explicit, nor
// in C++20 before GCC 16. Declaring an uncallable constructor in a copy of such a class's
// definition makes clang agree, and changes no type trait.
#pragma once

#include "clang/compile.h"

// Searches `dependencies` for such classes. `texts` maps a path to the text that replaces the file.
// Returns true if it changed `texts`, so that the source must be parsed again.
bool match_class_layouts(const Compile *compile, const Words *dependencies, GHashTable *texts);
