#include "optimize/hidden_counters.h"

#include "ir/values.h"
#include "optimize/counter.h"

// NULL for other types.
static LLVMValueRef copy_assembly(LLVMTypeRef type) {
    const unsigned bits =
        LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
    if (bits != 32 && bits != 64)
        return NULL;
    g_autofree char *text = g_strdup_printf("mov.b%u $0, $1;", bits);
    const char *operands = bits == 32 ? "=r,r" : "=l,l";
    return LLVMGetInlineAsm(LLVMFunctionType(type, &type, 1, false), text, strlen(text), operands,
                            strlen(operands), false, false, LLVMInlineAsmDialectATT, false);
}

void hide_counter(LLVMBuilderRef builder, const Loop *loop, LLVMValueRef counter) {
    LLVMValueRef assembly = copy_assembly(LLVMTypeOf(counter));
    if (!assembly)
        return;
    LLVMValueRef placeholder = LLVMGetPoison(LLVMTypeOf(counter));
    LLVMValueRef next = incoming_value(counter, loop->latch);
    LLVMPositionBuilderBefore(builder, loop_back_edge(loop));
    LLVMValueRef copy = LLVMBuildCall2(builder, LLVMGetInlineAsmFunctionType(assembly), assembly,
                                       &placeholder, 1, "");
    move_to_start(builder, copy, loop->header);
    LLVMReplaceAllUsesWith(counter, copy);
    LLVMSetOperand(copy, 0, counter);
    for (unsigned i = 0; i < 2; i++)
        if (LLVMGetOperand(next, i) == copy)
            LLVMSetOperand(next, i, counter);
}

// A batched or unrolled loop adds the step once for each of its iterations.
static bool has_run_time_step(const Loop *loop, LLVMValueRef phi) {
    bool varies = false;
    LLVMValueRef sum = incoming_value(phi, loop->latch);
    while (loop_defines(loop, sum) && has_opcode(sum, LLVMAdd)) {
        const bool step_is_last = !loop_defines(loop, LLVMGetOperand(sum, 1));
        LLVMValueRef step = LLVMGetOperand(sum, step_is_last);
        if (loop_defines(loop, step))
            return false;
        varies |= !LLVMIsAConstant(step);
        sum = LLVMGetOperand(sum, !step_is_last);
    }
    return sum == phi && varies;
}

void hide_strided_counters(LLVMValueRef function) {
    g_autoptr(GPtrArray) loops = find_loops(function);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(function));
    for (guint i = 0; i < loops->len; i++) {
        const Loop *loop = loops->pdata[i];
        FOR_EACH_PHI(phi, loop->header)
            if (loop->innermost && has_run_time_step(loop, phi))
                hide_counter(builder, loop, phi);
    }
    LLVMDisposeBuilder(builder);
}
