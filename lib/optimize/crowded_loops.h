// A loop that carries many values, such as a tile of sums, has few registers to spare. LLVM spends
// them on addresses that it computes ahead of the loop, and ptxas is left too few to issue the
// loop's loads together. ptxas hoists by itself what it has room for.
#pragma once

#include <llvm-c/TargetMachine.h>

// Moves the index arithmetic of such loops back into them. Where the function keeps more indices
// than a thread has registers, each block computes its own.
void relieve_crowded_loops(LLVMValueRef function, LLVMTargetMachineRef machine);
