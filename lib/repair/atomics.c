#include "repair/atomics.h"

#include "ir/values.h"

// No other thread sees local memory, and PTX has no atomics for it.
static const Helper private_exchange = {"cmpxchg", "%old = load $B, $T %a\n"
                                                   "%is_same = icmp eq $B %old, %b\n"
                                                   "%new = select i1 %is_same, $B %c, $B %old\n"
                                                   "store $B %new, $T %a\n"
                                                   "%one = insertvalue $R poison, $B %old, 0\n"
                                                   "%both = insertvalue $R %one, i1 %is_same, 1\n"
                                                   "ret $R %both"};

static unsigned scope_number(LLVMValueRef instruction, const char *name) {
    return LLVMGetSyncScopeID(LLVMGetValueContext(instruction), name, strlen(name));
}

// The whole system holds a scope that nobody here knows.
static const char *nvptx_scope(LLVMValueRef instruction) {
    static const char *const scopes[][2] = {
        {"", ""},
        {"singlethread", "block"},
        {"block", "block"},
        {"device", "device"},
        {"cluster", "cluster"},
        {"workgroup", "block"},
        {"wavefront", "block"},
        {"subgroup", "block"},
        {"agent", "device"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scopes); i++)
        if (LLVMGetAtomicSyncScopeID(instruction) == scope_number(instruction, scopes[i][0]))
            return scopes[i][1];
    return "";
}

static bool is_private(LLVMValueRef pointer) {
    LLVMValueRef base = base_pointer(pointer);
    return LLVMIsAAllocaInst(base) || address_space(base) == SPACE_LOCAL;
}

static void put_order_in_fences(LLVMValueRef update) {
    const LLVMAtomicOrdering order = LLVMGetOrdering(update);
    const unsigned scope = LLVMGetAtomicSyncScopeID(update);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(update));
    LLVMPositionBuilderBefore(builder, update);
    if (order != LLVMAtomicOrderingAcquire)
        LLVMBuildFenceSyncScope(builder, order, scope, "");
    LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(update));
    if (order != LLVMAtomicOrderingRelease)
        LLVMBuildFenceSyncScope(builder, LLVMAtomicOrderingAcquireRelease, scope, "");
    LLVMSetOrdering(update, LLVMAtomicOrderingMonotonic);
    LLVMDisposeBuilder(builder);
}

// clang writes seq_cst for CUDA's atomics, which are relaxed, and LLVM reads NVVM's old intrinsics,
// which are too, as these three operations with seq_cst.
static bool asks_for_order(LLVMValueRef update, bool is_clang, bool has_old_intrinsics) {
    const LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(update);
    if (LLVMGetOrdering(update) != LLVMAtomicOrderingSequentiallyConsistent)
        return LLVMGetOrdering(update) != LLVMAtomicOrderingMonotonic;
    const bool may_be_upgraded = operation == LLVMAtomicRMWBinOpFAdd ||
                                 operation == LLVMAtomicRMWBinOpUIncWrap ||
                                 operation == LLVMAtomicRMWBinOpUDecWrap;
    return !is_clang && !(has_old_intrinsics && may_be_upgraded);
}

static bool is_from_clang(LLVMModuleRef module) {
    const char *maker = first_metadata_text(module, "llvm.ident");
    return maker && strstr(maker, "clang version");
}

void fence_ordered_updates(LLVMModuleRef module, bool has_old_intrinsics) {
    const bool is_clang = is_from_clang(module);
    FOR_EACH_FUNCTION(function, module) {
        FOR_EACH_INSTRUCTION(instruction, function) {
            if (LLVMIsAAtomicRMWInst(instruction) &&
                asks_for_order(instruction, is_clang, has_old_intrinsics))
                put_order_in_fences(instruction);
        }
    }
}

// NVPTX aborts on it.
static bool is_wide_sequential_update(LLVMValueRef instruction) {
    return LLVMIsAAtomicRMWInst(instruction) && accessed_bytes(instruction) > sizeof(uint64_t) &&
           LLVMGetOrdering(instruction) == LLVMAtomicOrderingSequentiallyConsistent;
}

void repair_atomic(Helpers *helpers, LLVMValueRef instruction) {
    LLVMSetAtomicSyncScopeID(instruction, scope_number(instruction, nvptx_scope(instruction)));
    if (is_wide_sequential_update(instruction))
        put_order_in_fences(instruction);
    else if (LLVMIsAAtomicCmpXchgInst(instruction) && is_private(LLVMGetOperand(instruction, 0)))
        replace_with_helper(helpers, instruction, &private_exchange);
}
