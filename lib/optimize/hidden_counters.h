// The back end's loop strength reduction gives each address that follows a counter a register of
// its own, and works out its origin and stride ahead of the loop. It cannot see through a copy in
// inline assembly, and ptxas can.
#pragma once

#include "optimize/loops.h"

// For a phi that has a counter_step(). Leaves all but integers of 32 and 64 bits alone.
void hide_counter(LLVMBuilderRef builder, const Loop *loop, LLVMValueRef counter);

// Hides the counters whose step is known only at run time, as in a grid-stride loop. Such a loop
// often runs once, its addresses share no register, and a sum of many strides takes long to reduce.
void hide_strided_counters(LLVMValueRef function);
