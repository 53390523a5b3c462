#include "optimize/shared_arrays.h"

#include "ir/values.h"

static unsigned long long get_size(LLVMValueRef variable) {
    return type_bytes(LLVMGetGlobalParent(variable), LLVMGlobalGetValueType(variable));
}

static bool is_static_shared(LLVMValueRef variable) {
    return is_shared_memory(variable) && !LLVMIsDeclaration(variable);
}

// Any other declaration is another file's to align.
static bool is_dynamic_shared(LLVMValueRef variable) {
    return is_shared_memory(variable) && LLVMIsDeclaration(variable) &&
           LLVMTypeIsSized(LLVMGlobalGetValueType(variable)) && get_size(variable) == 0;
}

static bool has_odd_size(LLVMValueRef variable) {
    return is_static_shared(variable) && get_size(variable) % WIDEST_ACCESS != 0;
}

// A variable of an odd size may lie in the padding of an over-aligned one, so both must stay.
static bool is_order_fixed(LLVMModuleRef module) {
    bool has_overaligned = false, has_odd = false;
    FOR_EACH_VARIABLE(variable, module) {
        has_overaligned |= is_static_shared(variable) && LLVMGetAlignment(variable) > WIDEST_ACCESS;
        has_odd |= has_odd_size(variable);
    }
    return has_overaligned && has_odd;
}

void align_shared_arrays(LLVMModuleRef module) {
    const bool may_reorder = !is_order_fixed(module);
    FOR_EACH_VARIABLE(variable, module)
        if (is_dynamic_shared(variable) ||
            (may_reorder && is_static_shared(variable) && !has_odd_size(variable)))
            LLVMSetAlignment(variable, MAX(LLVMGetAlignment(variable), WIDEST_ACCESS));
}

void order_shared_variables(LLVMModuleRef module) {
    if (is_order_fixed(module))
        return;
    g_autoptr(GPtrArray) odd_variables = g_ptr_array_new();
    FOR_EACH_VARIABLE(variable, module)
        if (has_odd_size(variable))
            g_ptr_array_add(odd_variables, variable);
    for (guint i = 0; i < odd_variables->len; i++) // moves it to the end of the module
        replace_variable(odd_variables->pdata[i], LLVMGetInitializer(odd_variables->pdata[i]),
                         SPACE_SHARED);
}
