#include "optimize/partial_shuffles.h"

#include "ir/values.h"

enum { MASK_OPERAND, VALUE_OPERAND };

static bool is_partial_mask(LLVMValueRef mask) {
    if (is_constant_number(mask))
        return LLVMConstIntGetSExtValue(mask) != -1;
    return calls_function_with_prefix(mask, "llvm.nvvm.vote.ballot") ||
           calls_function_with_prefix(mask, "llvm.nvvm.activemask") ||
           calls_assembly_with(mask, "activemask");
}

// An indexed shuffle is a broadcast from a lane that the program has chosen.
static bool may_read_inactive_lane(LLVMValueRef call) {
    return calls_function_with_prefix(call, "llvm.nvvm.shfl.sync.") &&
           !calls_function_with_prefix(call, "llvm.nvvm.shfl.sync.idx.") &&
           is_partial_mask(LLVMGetOperand(call, MASK_OPERAND));
}

void preserve_partial_shuffles(LLVMValueRef function) {
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(function));
    FOR_EACH_INSTRUCTION(call, function) {
        if (!may_read_inactive_lane(call))
            continue;
        position_before(builder, call);
        LLVMValueRef value = LLVMGetOperand(call, VALUE_OPERAND);
        LLVMValueRef lane = call_intrinsic(builder, "llvm.nvvm.read.ptx.sreg.lanemask.eq", nullptr);
        LLVMSetOperand(call, VALUE_OPERAND,
                       LLVMBuildSelect(builder, LLVMBuildIsNotNull(builder, lane, ""), value,
                                       LLVMConstNull(LLVMTypeOf(value)), ""));
    }
    LLVMDisposeBuilder(builder);
}
