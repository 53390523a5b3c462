// A double-precision sine or cosine ends by loading its coefficients. LLVM sinks the arithmetic on
// them to the result's use, past any further sines, and all the coefficients wait in registers.
#pragma once

#include <llvm-c/Core.h>

// Has libdevice's two functions finish where they are inlined. Leaves other functions alone.
void pin_sines(LLVMValueRef function);
