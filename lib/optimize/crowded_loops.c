#include "optimize/crowded_loops.h"

#include "optimize/counter.h"
#include "optimize/hidden_counters.h"
#include "optimize/overlap.h"
#include "optimize/recomputation.h"

enum { CARRIED_LIMIT = 32, THREAD_REGISTERS = 255 };

static bool is_crowded(LLVMBasicBlockRef header) {
    unsigned long long registers = 0;
    FOR_EACH_PHI(phi, header)
        registers += registers_of(phi);
    return registers >= CARRIED_LIMIT;
}

static bool serves_only(const Loop *loop, LLVMValueRef instruction) {
    FOR_EACH_USER(user, instruction)
        if (!loop_defines(loop, user) || LLVMIsAPHINode(user))
            return false;
    return true;
}

static void take_back_arithmetic(LLVMBuilderRef builder, const Loop *loop) {
    FOR_EACH_IN(LLVMValueRef, instruction, LLVMGetLastInstruction(loop->preheader),
                LLVMGetPreviousInstruction) {
        if (is_index_arithmetic(instruction) && serves_only(loop, instruction))
            move_to_start(builder, instruction, loop->header);
    }
}

static void relieve(LLVMBuilderRef builder, const Loop *loop) {
    take_back_arithmetic(builder, loop);
    FOR_EACH_PHI(phi, loop->header)
        if (LLVMTypeOf(phi) == LLVMInt32TypeInContext(LLVMGetValueContext(phi)) &&
            counter_step(loop, phi))
            hide_counter(builder, loop, phi);
}

static bool has_crowded_block(LLVMValueRef function) {
    FOR_EACH_BLOCK(block, function)
        if (is_crowded(block))
            return true;
    return false;
}

// A small inner loop has room for its indices, and would pay for them in each iteration.
static void recompute_outside_small_loops(LLVMBuilderRef builder, LLVMValueRef function,
                                          const GPtrArray *loops) {
    g_autoptr(GHashTable) spared = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < loops->len; i++) {
        const Loop *loop = loops->pdata[i];
        if (loop->innermost && !is_crowded(loop->header))
            for (guint j = 0; j < loop->blocks->len; j++)
                g_hash_table_add(spared, loop->blocks->pdata[j]);
    }
    FOR_EACH_BLOCK(block, function)
        if (!g_hash_table_contains(spared, block))
            recompute_indices(builder, block);
}

void relieve_crowded_loops(LLVMValueRef function, LLVMTargetMachineRef machine) {
    if (!has_crowded_block(function))
        return;
    function_run_passes(function, "loop-simplify", machine);
    const bool must_spill = kept_index_registers(function) > THREAD_REGISTERS;
    g_autoptr(GPtrArray) loops = find_loops(function);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(function));
    for (guint i = 0; i < loops->len; i++) {
        const Loop *loop = loops->pdata[i];
        if (is_crowded(loop->header) && (must_spill || count_global_loads(loop)))
            relieve(builder, loop);
    }
    if (must_spill) {
        recompute_outside_small_loops(builder, function, loops);
        function_run_passes(function, "dce", machine);
    }
    LLVMDisposeBuilder(builder);
}
