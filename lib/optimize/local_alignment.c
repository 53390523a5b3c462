#include "optimize/local_alignment.h"

#include "ir/values.h"

void align_local_arrays(LLVMValueRef function) {
    FOR_EACH_IN_BLOCK(alloca, LLVMGetEntryBasicBlock(function)) {
        if (!LLVMIsAAllocaInst(alloca))
            continue;
        const unsigned long long size = type_bytes(module_of(alloca), LLVMGetAllocatedType(alloca));
        unsigned alignment = WIDEST_ACCESS;
        while (alignment > size)
            alignment /= 2;
        LLVMSetAlignment(alloca, MAX(alignment, LLVMGetAlignment(alloca)));
    }
}
