#include "ir/signature.h"

#include "ir/values.h"

#include <llvm-c/Comdat.h>

static LLVMTypeRef get_function_type(LLVMTypeRef original, LLVMTypeRef return_type) {
    const unsigned count = LLVMCountParamTypes(original);
    g_autofree LLVMTypeRef *parameters = g_new(LLVMTypeRef, count + 1);
    LLVMGetParamTypes(original, parameters);
    return LLVMFunctionType(return_type, parameters, count, LLVMIsFunctionVarArg(original));
}

static void copy_function_attributes(LLVMValueRef to, LLVMValueRef from, LLVMAttributeIndex index) {
    const unsigned count = LLVMGetAttributeCountAtIndex(from, index);
    g_autofree LLVMAttributeRef *attributes = g_new(LLVMAttributeRef, count + 1);
    LLVMGetAttributesAtIndex(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddAttributeAtIndex(to, index, attributes[i]);
}

static void copy_call_attributes(LLVMValueRef to, LLVMValueRef from, LLVMAttributeIndex index) {
    const unsigned count = LLVMGetCallSiteAttributeCount(from, index);
    g_autofree LLVMAttributeRef *attributes = g_new(LLVMAttributeRef, count + 1);
    LLVMGetCallSiteAttributes(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddCallSiteAttribute(to, index, attributes[i]);
}

static void move_body(LLVMValueRef to, LLVMValueRef from) {
    for (unsigned i = 0; i < LLVMCountParams(from); i++) {
        copy_function_attributes(to, from, i + 1);
        LLVMReplaceAllUsesWith(LLVMGetParam(from, i), LLVMGetParam(to, i));
    }
    FOR_EACH_BLOCK(block, from) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(to, block);
    }
}

LLVMValueRef replace_function_return_type(LLVMValueRef function, LLVMTypeRef return_type) {
    LLVMValueRef replacement =
        LLVMAddFunction(LLVMGetGlobalParent(function), "",
                        get_function_type(LLVMGlobalGetValueType(function), return_type));
    LLVMSetLinkage(replacement, LLVMGetLinkage(function));
    LLVMSetVisibility(replacement, LLVMGetVisibility(function));
    LLVMSetComdat(replacement, LLVMGetComdat(function));
    LLVMSetAlignment(replacement, LLVMGetAlignment(function));
    LLVMSetFunctionCallConv(replacement, LLVMGetFunctionCallConv(function));
    copy_function_attributes(replacement, function, FUNCTION_INDEX);
    copy_global_metadata(replacement, function);
    move_body(replacement, function);
    g_autofree char *name = g_strdup(value_name(function));
    LLVMReplaceAllUsesWith(function, replacement);
    LLVMDeleteFunction(function);
    set_value_name(replacement, name);
    return replacement;
}

LLVMValueRef build_call_with_return_type(LLVMBuilderRef builder, LLVMValueRef call,
                                         LLVMTypeRef return_type) {
    const unsigned count = LLVMGetNumArgOperands(call);
    g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, count + 1);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = LLVMGetOperand(call, i);
    LLVMValueRef copy =
        LLVMBuildCall2(builder, get_function_type(LLVMGetCalledFunctionType(call), return_type),
                       LLVMGetCalledValue(call), arguments, count, "");
    LLVMSetInstructionCallConv(copy, LLVMGetInstructionCallConv(call));
    copy_call_attributes(copy, call, FUNCTION_INDEX);
    for (unsigned i = 0; i < count; i++)
        copy_call_attributes(copy, call, i + 1);
    return copy;
}
