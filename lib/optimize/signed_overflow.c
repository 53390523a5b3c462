#include "optimize/signed_overflow.h"

#include "ir/values.h"

// A larger factor is rarely an array's stride, unless it is a multiple of 16.
constexpr long long MIN_HASH_FACTOR = 1 << 16;

static bool is_hash_factor(LLVMValueRef value) {
    if (!is_constant_number(value))
        return false;
    const long long factor = LLVMConstIntGetSExtValue(value);
    return (factor >= MIN_HASH_FACTOR || factor <= -MIN_HASH_FACTOR) && factor % 16 != 0;
}

void wrap_hash_products(LLVMValueRef function) {
    FOR_EACH_INSTRUCTION(product, function)
        if (has_opcode(product, LLVMMul) && (is_hash_factor(LLVMGetOperand(product, 0)) ||
                                             is_hash_factor(LLVMGetOperand(product, 1))))
            LLVMSetNSW(product, false);
}

static bool is_sum(LLVMValueRef value) {
    return has_opcode(value, LLVMAdd) || has_opcode(value, LLVMSub);
}

static bool is_induction_step(LLVMValueRef sum) {
    LLVMValueRef phi = is_sum(sum) ? LLVMIsAPHINode(LLVMGetOperand(sum, 0)) : nullptr;
    const int index = phi ? find_step_index(phi) : -1;
    return index >= 0 && LLVMGetIncomingValue(phi, (unsigned)index) == sum;
}

// A comparison with 0 or -1 tests the sign, which an overflow changes.
static bool is_bounds_test(LLVMValueRef instruction) {
    if (!LLVMIsAICmpInst(instruction))
        return false;
    LLVMValueRef bound = LLVMGetOperand(instruction, 1);
    return !is_constant_number(bound) || LLVMConstIntGetSExtValue(bound) > 0;
}

static bool propagates_index(LLVMValueRef value) {
    return is_index_arithmetic(value) || LLVMIsAPHINode(value) || LLVMIsASelectInst(value);
}

// Returns the backward slice of the addresses and the bounds tests.
static GHashTable *find_index_arithmetic(LLVMValueRef function) {
    GHashTable *slice = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GPtrArray) worklist = g_ptr_array_new();
    FOR_EACH_INSTRUCTION(instruction, function)
        if (LLVMIsAGetElementPtrInst(instruction) || is_bounds_test(instruction))
            g_ptr_array_add(worklist, instruction);
    while (worklist->len) {
        LLVMValueRef user = g_ptr_array_steal_index(worklist, worklist->len - 1);
        for (int i = 0; i < LLVMGetNumOperands(user); i++) {
            LLVMValueRef operand = LLVMIsAInstruction(LLVMGetOperand(user, (unsigned)i));
            if (operand && propagates_index(operand) && g_hash_table_add(slice, operand))
                g_ptr_array_add(worklist, operand);
        }
    }
    return slice;
}

void wrap_non_index_arithmetic(LLVMValueRef function) {
    g_autoptr(GHashTable) indices = find_index_arithmetic(function);
    FOR_EACH_INSTRUCTION(instruction, function)
        if ((is_sum(instruction) || has_opcode(instruction, LLVMMul)) &&
            !g_hash_table_contains(indices, instruction) && !is_induction_step(instruction))
            LLVMSetNSW(instruction, false);
}
