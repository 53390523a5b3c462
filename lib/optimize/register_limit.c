#include "optimize/register_limit.h"

#include "ir/values.h"
#include "optimize/loop_hints.h"

// nvcc 13.0 unrolls a triangular nest over a 6 x 6 matrix, but not over an 8 x 8.
constexpr unsigned MAX_UNROLLED_ELEMENTS = 48;
constexpr unsigned MAX_SEARCH_DEPTH = 5;

static unsigned long long count_elements(LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return LLVMGetArrayLength2(type) * count_elements(LLVMGetElementType(type));
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return 1;
    unsigned long long count = 0;
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
        count += count_elements(LLVMStructGetTypeAtIndex(type, i));
    return count;
}

static bool is_large_array(LLVMValueRef value) {
    return LLVMIsAAllocaInst(value) &&
           count_elements(LLVMGetAllocatedType(value)) > MAX_UNROLLED_ELEMENTS;
}

static bool has_large_array(LLVMValueRef function) {
    FOR_EACH_IN_BLOCK(instruction, LLVMGetEntryBasicBlock(function))
        if (is_large_array(instruction))
            return true;
    return false;
}

// Returns whether `value` is computed from a phi that satisfies `predicate`.
static bool depends_on_phi(LLVMValueRef value, bool (*predicate)(LLVMValueRef), unsigned depth) {
    if (LLVMIsAPHINode(value))
        return predicate(value);
    if (depth == MAX_SEARCH_DEPTH || !LLVMIsAInstruction(value) || !is_index_arithmetic(value))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (depends_on_phi(LLVMGetOperand(value, (unsigned)i), predicate, depth + 1))
            return true;
    return false;
}

static bool is_counter(LLVMValueRef phi) {
    return LLVMCountIncoming(phi) == 2 && find_step_index(phi) >= 0;
}

static bool is_triangular_counter(LLVMValueRef phi) {
    if (!is_counter(phi))
        return false;
    const unsigned step_index = (unsigned)find_step_index(phi);
    LLVMValueRef back_edge = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(phi, step_index));
    if (has_loop_hint(back_edge, UNROLL_HINTS))
        return false;
    FOR_EACH_USER(test, phi)
        if (LLVMIsAICmpInst(test) &&
            LLVMGetInstructionParent(test) == LLVMGetInstructionParent(phi) &&
            depends_on_phi(LLVMGetOperand(test, LLVMGetOperand(test, 0) == phi), is_counter, 0))
            return true;
    return depends_on_phi(LLVMGetIncomingValue(phi, 1 - step_index), is_counter, 0);
}

static bool has_register_limit(LLVMValueRef kernel) {
    static const char *const limits[] = {"nvvm.maxntid", "nvvm.reqntid", "nvvm.maxnreg"};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        if (LLVMGetStringAttributeAtIndex(kernel, FUNCTION_INDEX, limits[i],
                                          (unsigned)strlen(limits[i])))
            return true;
    return false;
}

bool has_large_triangular_array(LLVMValueRef function) {
    if (!is_kernel(function) || has_register_limit(function) || !has_large_array(function))
        return false;
    FOR_EACH_INSTRUCTION(address, function)
        if (LLVMIsAGetElementPtrInst(address) && is_large_array(base_pointer(address)) &&
            depends_on_phi(address, is_triangular_counter, 0))
            return true;
    return false;
}

// The device linker rejects a limit that a function of relocatable code exceeds.
static bool calls_relocatable_function(LLVMValueRef kernel) {
    FOR_EACH_INSTRUCTION(call, kernel) {
        if (!LLVMIsACallInst(call) || LLVMIsAIntrinsicInst(call) ||
            LLVMIsAInlineAsm(LLVMGetCalledValue(call)) ||
            calls_function_with_prefix(call, "vprintf"))
            continue;
        if (!called_function(call) || !has_local_linkage(called_function(call)))
            return true;
    }
    return false;
}

void limit_registers_for_full_block(LLVMValueRef kernel) {
    if (!has_large_array(kernel) && !calls_relocatable_function(kernel))
        LLVMAddTargetDependentFunctionAttr(kernel, "nvvm.maxnreg", "64");
}
