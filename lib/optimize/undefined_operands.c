#include "optimize/undefined_operands.h"

#include "ir/values.h"

static bool is_division(LLVMValueRef value) {
    return has_opcode(value, LLVMSDiv) || has_opcode(value, LLVMUDiv) ||
           has_opcode(value, LLVMSRem) || has_opcode(value, LLVMURem);
}

void freeze_divisors(LLVMValueRef function) {
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(function));
    FOR_EACH_INSTRUCTION(division, function) {
        if (!is_division(division) || LLVMIsAConstant(LLVMGetOperand(division, 1)))
            continue;
        position_before(builder, division);
        LLVMSetOperand(division, 1, LLVMBuildFreeze(builder, LLVMGetOperand(division, 1), ""));
    }
    LLVMDisposeBuilder(builder);
}

static bool is_compared_with_zero(LLVMValueRef value) {
    if (LLVMIsAConstant(value))
        return false;
    FOR_EACH_USER(test, value)
        if (LLVMIsAICmpInst(test) && is_constant_number(LLVMGetOperand(test, 1)) &&
            LLVMConstIntGetZExtValue(LLVMGetOperand(test, 1)) <= 1)
            return true;
    return (LLVMIsASExtInst(value) || LLVMIsAZExtInst(value)) &&
           is_compared_with_zero(LLVMGetOperand(value, 0));
}

// LLVM removes the select again where a test guards the division.
static void define_divisor(LLVMBuilderRef builder, LLVMValueRef division) {
    LLVMValueRef freeze = LLVMIsAFreezeInst(LLVMGetOperand(division, 1));
    if (!freeze)
        return;
    LLVMValueRef divisor = LLVMGetOperand(freeze, 0);
    position_before(builder, division);
    if (get_integer_width(divisor) && is_compared_with_zero(divisor))
        divisor = LLVMBuildSelect(builder, LLVMBuildIsNull(builder, divisor, ""),
                                  LLVMConstInt(LLVMTypeOf(divisor), 1, false), divisor, "");
    LLVMSetOperand(division, 1, divisor);
}

static void define_condition(LLVMValueRef terminator) {
    const bool is_conditional = LLVMIsASwitchInst(terminator) ||
                                (LLVMIsABranchInst(terminator) && LLVMIsConditional(terminator));
    LLVMValueRef condition = is_conditional ? LLVMGetOperand(terminator, 0) : nullptr;
    if (condition && LLVMIsUndef(condition))
        LLVMSetOperand(terminator, 0, LLVMConstInt(LLVMTypeOf(condition), 1, false));
}

void define_undefined_operands(LLVMValueRef function) {
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(function));
    FOR_EACH_INSTRUCTION(instruction, function) {
        if (is_division(instruction))
            define_divisor(builder, instruction);
        else
            define_condition(instruction);
    }
    LLVMDisposeBuilder(builder);
}
