// Implements nvcc's -device-entity-has-hidden-visibility: each shared library has its own CUDA
// runtime, so it must not bind to another library's launch stub or shadow variable.
#include "dialect/host_passes.h"
#include "ir/values.h"

static void hide_definition(LLVMValueRef global) {
    if (!LLVMIsDeclaration(global) && !has_local_linkage(global) &&
        LLVMGetVisibility(global) == LLVMDefaultVisibility &&
        LLVMGetDLLStorageClass(global) == LLVMDefaultStorageClass)
        LLVMSetVisibility(global, LLVMHiddenVisibility);
}

static void hide_registered_variables(LLVMModuleRef module) {
    LLVMValueRef register_variable = LLVMGetNamedFunction(module, "__cudaRegisterVar");
    if (!register_variable)
        return;
    FOR_EACH_USER(call, register_variable) {
        if (LLVMIsACallInst(call) && LLVMIsAGlobalVariable(LLVMGetOperand(call, 1)))
            hide_definition(LLVMGetOperand(call, 1));
    }
}

void hide_device_entities(LLVMModuleRef module) {
    hide_registered_variables(module);
    FOR_EACH_FUNCTION(function, module) {
        g_autofree char *kernel_name = get_stub_kernel_name(value_name(function));
        if (kernel_name)
            hide_definition(function);
        LLVMSetDLLStorageClass(function, LLVMDefaultStorageClass);
    }
    FOR_EACH_VARIABLE(variable, module) {
        LLVMSetDLLStorageClass(variable, LLVMDefaultStorageClass);
    }
    FOR_EACH_IN(LLVMValueRef, alias, LLVMGetFirstGlobalAlias(module), LLVMGetNextGlobalAlias) {
        LLVMSetDLLStorageClass(alias, LLVMDefaultStorageClass);
    }
}
