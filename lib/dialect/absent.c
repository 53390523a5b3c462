// Functions of the other half that this half's code names but must never reach.
#include "dialect/passes.h"
#include "ir/values.h"
#include "support/demangle.h"
#include "support/fail.h"

#include <llvm-c/Comdat.h>

static void delete_body(LLVMValueRef function) {
    FOR_EACH_INSTRUCTION(instruction, function) {
        if (LLVMGetFirstUse(instruction))
            LLVMReplaceAllUsesWith(instruction, LLVMGetPoison(LLVMTypeOf(instruction)));
        LLVMInstructionEraseFromParent(instruction);
    }
    while (LLVMGetFirstBasicBlock(function))
        LLVMDeleteBasicBlock(LLVMGetFirstBasicBlock(function));
    LLVMGlobalClearMetadata(function);
}

void make_absent(LLVMValueRef function) {
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    LLVMContextRef context = LLVMGetModuleContext(module);
    delete_body(function);
    LLVMAddTargetDependentFunctionAttr(function, ABSENT_MARK, "");
    LLVMSetComdat(function, NULL);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, ""));
    call_intrinsic(builder, "llvm.trap", NULL);
    LLVMBuildUnreachable(builder);
    LLVMDisposeBuilder(builder);
}

// An explicit instantiation emits every constexpr member for the device too, though nothing there
// uses it. `visited` holds the functions that have been examined.
static bool is_used_by_entry_point(LLVMValueRef function, GHashTable *visited) {
    if (!g_hash_table_add(visited, function))
        return false;
    if (LLVMGetLinkage(function) == LLVMExternalLinkage ||
        LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv ||
        variable_initialised_with(function))
        return true;
    g_autoptr(GPtrArray) users = instructions_using(function);
    for (guint i = 0; i < users->len; i++)
        if (is_used_by_entry_point(function_of(users->pdata[i]), visited))
            return true;
    return false;
}

static LLVMValueRef find_used_caller(LLVMValueRef function) {
    g_autoptr(GHashTable) visited = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GPtrArray) users = instructions_using(function);
    for (guint i = 0; i < users->len; i++)
        if (is_used_by_entry_point(function_of(users->pdata[i]), visited))
            return function_of(users->pdata[i]);
    return nullptr;
}

// The standard library's constexpr functions name its throwing helpers as a matter of course.
void warn_of_absent_functions(LLVMModuleRef module, const char *source, const char *side) {
    FOR_EACH_FUNCTION(function, module) {
        g_autofree char *mark = string_attribute(function, ABSENT_MARK);
        LLVMValueRef caller = mark && !strstr(value_name(function), "__throw_")
                                  ? find_used_caller(function)
                                  : nullptr;
        if (caller)
            warn("%s: %s calls %s, which the %s does not have; the call traps if it is reached. "
                 "Guard it with __CUDA_ARCH__, or make the function __host__ __device__.",
                 source, demangle(value_name(caller)), demangle(value_name(function)), side);
    }
}
