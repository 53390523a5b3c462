#include "optimize/restrict_barriers.h"

#include "ir/values.h"

static bool is_synchronizing_call(LLVMValueRef call) {
    if (!LLVMIsACallInst(call) || !call_touches_memory(call))
        return false;
    if (LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
        return calls_assembly_with(call, "bar") || calls_assembly_with(call, "fence") ||
               calls_assembly_with(call, "wait") || calls_assembly_with(call, "acq");
    if (!LLVMIsAIntrinsicInst(call))
        return true;
    const char *name = value_name(LLVMGetCalledValue(call));
    return strstr(name, "bar") || strstr(name, "fence") || strstr(name, "wait");
}

// A thread cannot receive data through such a parameter from another that uses the same one.
static bool is_one_way(LLVMValueRef parameter) {
    return parameter_has_attribute(parameter, "readonly") ||
           parameter_has_attribute(parameter, "writeonly") ||
           parameter_has_attribute(parameter, "byval");
}

void expose_restrict_to_barriers(LLVMValueRef function, GPtrArray *parameters) {
    bool synchronizes = false;
    FOR_EACH_INSTRUCTION(call, function) {
        if (!is_synchronizing_call(call))
            continue;
        synchronizes = true;
        remove_metadata(call, "noalias");
        remove_metadata(call, "alias.scope");
    }
    for (unsigned i = 0; synchronizes && i < LLVMCountParams(function); i++) {
        LLVMValueRef parameter = LLVMGetParam(function, i);
        if (!has_attribute(function, i + 1, "noalias") ||
            (is_kernel(function) && is_one_way(parameter)))
            continue;
        LLVMRemoveEnumAttributeAtIndex(function, i + 1, attribute_kind("noalias"));
        if (is_kernel(function))
            g_ptr_array_add(parameters, parameter);
    }
}

void restore_one_way_restrict(const GPtrArray *parameters) {
    for (guint i = 0; i < parameters->len; i++) {
        LLVMValueRef parameter = parameters->pdata[i];
        if (is_one_way(parameter))
            add_attribute(LLVMGetParamParent(parameter), get_parameter_index(parameter) + 1,
                          "noalias");
    }
}
