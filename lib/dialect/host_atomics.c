// Keeps host code independent of libatomic wherever GCC's code is.
#include "dialect/host_passes.h"
#include "ir/values.h"

static constexpr unsigned MAX_INLINE_BYTES = 8;

// The type of the value in memory, or nullptr if `instruction` is not an atomic access.
static LLVMTypeRef get_atomic_type(LLVMValueRef instruction) {
    if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction))
        return LLVMTypeOf(LLVMGetOperand(instruction, 1));
    if (!LLVMIsALoadInst(instruction) && !LLVMIsAStoreInst(instruction))
        return nullptr;
    return LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic ? nullptr
                                                                       : accessed_type(instruction);
}

void inline_small_atomics(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module) {
        FOR_EACH_INSTRUCTION(instruction, function) {
            LLVMTypeRef type = get_atomic_type(instruction);
            const unsigned size = type ? (unsigned)type_bytes(module, type) : 0;
            if (type && size <= MAX_INLINE_BYTES && LLVMGetAlignment(instruction) < size)
                LLVMSetAlignment(instruction, size);
        }
    }
}
