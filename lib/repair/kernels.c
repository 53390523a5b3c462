#include "repair/kernels.h"

#include "ir/values.h"
#include "pack/block_sizes.h"
#include "repair/bounds.h"
#include "support/demangle.h"
#include "support/fail.h"

#include <llvm-c/Comdat.h>

static bool is_empty_parameter(LLVMValueRef kernel, unsigned place) {
    return type_bytes(LLVMGetGlobalParent(kernel), passed_type(kernel, place)) == 0;
}

// An i24 travels as an i32, as it lies in memory. An empty structure takes a byte, as in C++.
static LLVMTypeRef entry_parameter(LLVMValueRef kernel, unsigned place) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel, place));
    if (is_empty_parameter(kernel, place))
        return LLVMInt8TypeInContext(LLVMGetTypeContext(type));
    const bool is_number = LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
    return is_number && LLVMGetIntTypeWidth(type) > 1
               ? integer_of_same_size(LLVMGetGlobalParent(kernel), type)
               : type;
}

static void copy_attributes(LLVMValueRef from, LLVMValueRef to, LLVMAttributeIndex index) {
    const unsigned count = LLVMGetAttributeCountAtIndex(from, index);
    g_autofree LLVMAttributeRef *attributes = g_new(LLVMAttributeRef, count + 1);
    LLVMGetAttributesAtIndex(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        if (index != FUNCTION_INDEX || LLVMIsStringAttribute(attributes[i]))
            LLVMAddAttributeAtIndex(to, index, attributes[i]);
}

static LLVMValueRef pass_on(LLVMBuilderRef builder, LLVMValueRef entry, LLVMValueRef kernel,
                            unsigned place) {
    LLVMValueRef given = LLVMGetParam(entry, place);
    LLVMTypeRef wanted = LLVMTypeOf(LLVMGetParam(kernel, place));
    if (is_empty_parameter(kernel, place))
        return is_pointer(LLVMGetParam(kernel, place))
                   ? LLVMBuildAlloca(builder, LLVMTypeOf(given), "")
                   : LLVMConstNull(wanted);
    if (LLVMTypeOf(given) == wanted)
        copy_attributes(kernel, entry, place + 1);
    return LLVMBuildTrunc(builder, given, wanted, "");
}

static LLVMValueRef declare_entry(LLVMValueRef kernel) {
    const unsigned count = LLVMCountParams(kernel);
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count + 1);
    for (unsigned i = 0; i < count; i++)
        types[i] = entry_parameter(kernel, i);
    LLVMTypeRef nothing = LLVMVoidTypeInContext(LLVMGetValueContext(kernel));
    LLVMValueRef entry = LLVMAddFunction(LLVMGetGlobalParent(kernel), "",
                                         LLVMFunctionType(nothing, types, count, false));
    LLVMSetFunctionCallConv(entry, LLVMPTXKernelCallConv);
    copy_attributes(kernel, entry, FUNCTION_INDEX);
    add_attribute(entry, FUNCTION_INDEX, "convergent");
    return entry;
}

LLVMValueRef add_entry_for(LLVMValueRef kernel) {
    LLVMValueRef entry = declare_entry(kernel);
    LLVMContextRef context = LLVMGetValueContext(kernel);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, entry, ""));
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        g_ptr_array_add(arguments, pass_on(builder, entry, kernel, i));
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(kernel), kernel,
                   (LLVMValueRef *)arguments->pdata, arguments->len, "");
    LLVMBuildRetVoid(builder);
    LLVMDisposeBuilder(builder);
    return entry;
}

static GPtrArray *calls_of(LLVMValueRef function) {
    GPtrArray *calls = g_ptr_array_new();
    FOR_EACH_USER(user, function) {
        if (called_function(user) == function)
            g_ptr_array_add(calls, user);
    }
    return calls;
}

static bool needs_entry(LLVMValueRef kernel) {
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        if (entry_parameter(kernel, i) != LLVMTypeOf(LLVMGetParam(kernel, i)))
            return true;
    g_autoptr(GPtrArray) calls = calls_of(kernel);
    return calls->len > 0;
}

static void make_device_function(LLVMValueRef kernel) {
    LLVMSetFunctionCallConv(kernel, LLVMCCallConv);
    LLVMSetLinkage(kernel, LLVMInternalLinkage);
    LLVMSetComdat(kernel, NULL);
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        LLVMRemoveStringAttributeAtIndex(kernel, i + 1, GRID_CONSTANT, sizeof GRID_CONSTANT - 1);
}

// The entry takes the kernel's name and address. The calls stay with its body.
static void split_off_entry(LLVMValueRef kernel) {
    LLVMValueRef entry = add_entry_for(kernel);
    g_autoptr(GPtrArray) calls = calls_of(kernel);
    g_autofree char *name = g_strdup(value_name(kernel));
    g_autofree char *body_name = g_strconcat(name, ".body", NULL);
    set_value_name(kernel, body_name);
    set_value_name(entry, name);
    LLVMReplaceAllUsesWith(kernel, entry);
    make_device_function(kernel);
    for (guint i = 0; i < calls->len; i++) {
        LLVMSetOperand(calls->pdata[i], LLVMGetNumArgOperands(calls->pdata[i]), kernel);
        LLVMSetInstructionCallConv(calls->pdata[i], LLVMCCallConv);
    }
}

static void refuse_result(LLVMValueRef kernel, const char *path) {
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(kernel));
    if (LLVMGetTypeKind(result) != LLVMVoidTypeKind)
        fail("%s: the kernel %s returns %s, which no launch can receive. Return void, and store "
             "the result through a pointer.",
             path, demangle(value_name(kernel)), LLVMPrintTypeToString(result));
}

static void apply_block_sizes(LLVMModuleRef module, const char *path, const Options *options) {
    g_autoptr(GArray) sizes = block_sizes_parse(options->block_sizes);
    g_autoptr(GPtrArray) symbols = words_new();
    FOR_EACH_FUNCTION(function, module) {
        if (!is_kernel(function) || LLVMIsDeclaration(function))
            continue;
        settle_bounds(function, block_size_of(sizes, value_name(function)), path);
        words_add(symbols, value_name(function));
    }
    if (!options->shares_block_sizes)
        check_names_in_source(sizes, symbols, path);
}

void repair_kernels(LLVMModuleRef module, const char *path, const Options *options) {
    FOR_EACH_FUNCTION(function, module) {
        if (LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv)
            LLVMSetFunctionCallConv(function, LLVMPTXKernelCallConv);
        if (!is_kernel(function) || LLVMIsDeclaration(function))
            continue;
        refuse_result(function, path);
        if (needs_entry(function))
            split_off_entry(function);
    }
    apply_block_sizes(module, path, options);
}
