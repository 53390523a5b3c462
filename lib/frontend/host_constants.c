#include "frontend/host_constants.h"

#include "dialect/passes.h"
#include "frontend/parse.h"
#include "ir/values.h"
#include "support/demangle.h"
#include "support/fail.h"

// __cudaRegisterVar, cudaMemcpyFromSymbol and the like use only the variable's address.
static bool uses_address_only(LLVMValueRef instruction) {
    const bool is_call = LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction);
    const char *callee = is_call ? value_name(LLVMGetCalledValue(instruction)) : "";
    return starts_with(callee, "__cudaRegister") ||
           (strstr(callee, "cuda") && strstr(callee, "Symbol"));
}

// clang represents empty classes and their padding by bytes.
static bool has_only_bytes(LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return has_only_bytes(LLVMGetElementType(type));
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return type == LLVMInt8TypeInContext(LLVMGetTypeContext(type));
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
        if (!has_only_bytes(LLVMStructGetTypeAtIndex(type, i)))
            return false;
    return true;
}

// A constant of an empty class has an undefined value too. clang registers most shadow variables.
static bool is_shadow_variable(LLVMValueRef variable) {
    FOR_EACH_USER(user, variable) {
        if (called_function(user) &&
            starts_with(value_name(called_function(user)), "__cudaRegister"))
            return true;
    }
    LLVMTypeRef type = LLVMGlobalGetValueType(variable);
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    return LLVMGetTypeKind(type) != LLVMStructTypeKind || !has_only_bytes(type);
}

static bool is_read_by_host(LLVMValueRef variable) {
    g_autoptr(GPtrArray) users = instructions_using(variable);
    for (guint i = 0; i < users->len; i++)
        if (!uses_address_only(users->pdata[i]))
            return true;
    return variable_initialised_with(variable) != nullptr;
}

// The device side omits a variable that only host code uses, unless it is told to keep it.
static LLVMModuleRef parse_device_side(LLVMContextRef context, const Compile *host,
                                       Words *dependencies) {
    Options options = *host->options;
    g_autoptr(GPtrArray) flags = options.language_flags = words_copy(options.language_flags);
    words_add(flags, "-w", "-fkeep-static-consts");
    options.other_half = nullptr;
    Compile device = *host;
    device.options = &options;
    device.half = HALF_DEVICE;
    g_autoptr(GPtrArray) files = words_new();
    g_autoptr(GBytes) bitcode = parse_source(&device, files);
    for (guint i = 0; i < files->len; i++)
        if (!words_contain(dependencies, word_at(files, i)))
            words_add(dependencies, word_at(files, i));
    return module_parse(context, bitcode, host->source);
}

// In relocatable code, clang appends a suffix to the device name of a static variable.
static LLVMValueRef find_device_value(LLVMModuleRef device, const char *name) {
    FOR_EACH_VARIABLE(variable, device) {
        const char *device_name = value_name(variable);
        if (starts_with(device_name, name) &&
            (!device_name[strlen(name)] || starts_with(device_name + strlen(name), "__static__")))
            return LLVMGetInitializer(variable);
    }
    return nullptr;
}

static bool contains_address(LLVMValueRef constant) {
    if (LLVMIsAGlobalValue(constant) || LLVMIsAConstantExpr(constant))
        return true;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(constant); i++)
        if (contains_address(LLVMGetOperand(constant, i)))
            return true;
    return false;
}

static void copy_device_value(LLVMValueRef variable, LLVMModuleRef device, const char *source) {
    LLVMModuleRef host = LLVMGetGlobalParent(variable);
    g_autofree char *name = g_strdup(value_name(variable));
    LLVMValueRef value = find_device_value(device, name);
    if (!value || contains_address(value) ||
        type_bytes(host, LLVMTypeOf(value)) != type_bytes(host, LLVMGlobalGetValueType(variable)))
        fail("%s: host code reads the const device variable '%s', whose value the stages cannot "
             "copy to the host. Declare it constexpr, or build this file with GPU_FRONTEND nvcc.",
             source, demangle(name));
    const LLVMVisibility visibility = LLVMGetVisibility(variable);
    replace_variable(variable, value, 0);
    LLVMSetVisibility(LLVMGetNamedGlobal(host, name), visibility);
}

void initialize_shadow_variables(LLVMModuleRef module, const Compile *compile,
                                 Words *dependencies) {
    g_autoptr(GPtrArray) constants = g_ptr_array_new();
    FOR_EACH_VARIABLE(variable, module) {
        if (LLVMIsDeclaration(variable) || !LLVMIsUndef(LLVMGetInitializer(variable)))
            continue;
        LLVMTypeRef type = LLVMGlobalGetValueType(variable);
        if (LLVMIsGlobalConstant(variable) && is_shadow_variable(variable) &&
            is_read_by_host(variable))
            g_ptr_array_add(constants, variable);
        LLVMSetInitializer(variable, LLVMConstNull(type));
    }
    if (constants->len == 0)
        return;
    LLVMModuleRef device = parse_device_side(LLVMGetModuleContext(module), compile, dependencies);
    for (guint i = 0; i < constants->len; i++)
        copy_device_value(constants->pdata[i], device, compile->source);
    LLVMDisposeModule(device);
}
