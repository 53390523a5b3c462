#include "dialect/device_lowering.h"

#include "dialect/passes.h"

// The device has no C++ library to hold these, so nvcc leaves their slots null.
static void clear_virtual_slots(LLVMModuleRef module, const char *filler) {
    LLVMValueRef function = LLVMGetNamedFunction(module, filler);
    if (!function || !LLVMIsDeclaration(function))
        return;
    LLVMReplaceAllUsesWith(function, LLVMConstNull(LLVMTypeOf(function)));
    LLVMDeleteFunction(function);
}

void lower_device_module(LLVMModuleRef module, const Compile *compile) {
    g_autoptr(GHashTable) declared_constant = lower_marks(module);
    lower_calling_convention(module, !compile->is_c);
    define_undefined_behavior(module, compile->source);
    add_inline_asm_effects(module);
    lower_builtin_variables(module);
    if (!compile->is_c)
        move_tables_to_global_memory(module, declared_constant);
    call_libdevice(module);
    clear_virtual_slots(module, "__cxa_pure_virtual");
    clear_virtual_slots(module, "__cxa_deleted_virtual");
    mark_managed_variables(module);
    expose_static_variables(module, compile, declared_constant);
}
