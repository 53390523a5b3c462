// nvcc trusts the cast in `*(float4 *)&tile[i]`. clang trusts the array's declaration, so LLVM must
// prove the alignment from the index, and that takes an aligned array.
#pragma once

#include <llvm-c/Core.h>

// Aligns shared arrays to 16 bytes. For a whole module, so that all its kernels agree.
void align_shared_arrays(LLVMModuleRef module);

// Moves the other shared variables behind those arrays, which then need no padding: ptxas allocates
// in the order of the declarations. Run it just before code generation, since linking reorders.
void order_shared_variables(LLVMModuleRef module);
