#include "optimize/recomputation.h"

#include "optimize/copier.h"

enum { MAX_DEPTH = 20 };

static bool is_cheap_index(LLVMValueRef value) {
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMAnd:
    case LLVMXor:
    case LLVMLShr:
    case LLVMAShr:
    case LLVMTrunc:
    case LLVMPtrToInt:
    case LLVMAddrSpaceCast:
        return true;
    default:
        return is_index_arithmetic(value);
    }
}

static bool is_used_elsewhere(LLVMValueRef instruction) {
    FOR_EACH_USER(user, instruction)
        if (LLVMGetInstructionParent(user) != LLVMGetInstructionParent(instruction))
            return true;
    return false;
}

unsigned long long kept_index_registers(LLVMValueRef function) {
    unsigned long long registers = 0;
    FOR_EACH_INSTRUCTION(instruction, function)
        if (is_cheap_index(instruction) && is_used_elsewhere(instruction))
            registers += registers_of(instruction);
    return registers;
}

static LLVMValueRef recomputed(Copier *copier, LLVMValueRef value, unsigned depth) {
    if (depth == MAX_DEPTH || !is_cheap_index(value) || has_copy(copier, value) ||
        LLVMGetInstructionParent(value) == LLVMGetInsertBlock(copier->builder))
        return copy_of(copier, value);
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        recomputed(copier, LLVMGetOperand(value, i), depth + 1);
    return copy_instruction(copier, value);
}

void recompute_indices(LLVMBuilderRef builder, LLVMBasicBlockRef block) {
    Copier copier = copier_new(builder);
    FOR_EACH_IN_BLOCK(user, block) {
        if (LLVMIsAPHINode(user))
            continue;
        LLVMPositionBuilderBefore(builder, user);
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++)
            LLVMSetOperand(user, i, recomputed(&copier, LLVMGetOperand(user, i), 0));
    }
    copier_clear(&copier);
}
