// Calls between the kernels and device functions of relocatable cubins, whose figures ptxas gives
// for each function alone.
#pragma once

#include "inspect/kernels.h"

// Sets the `callers` of each device function among `kernels`, and adds to each stack_bytes that of
// the deepest chain of direct calls. A recursive call counts once.
void resolve_calls(const GPtrArray *kernels);
