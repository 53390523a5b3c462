// Device variables with internal linkage. nvcc always lets the host reach them. clang does only if
// the device compilation sees host code that uses them, which #ifndef __CUDA_ARCH__ prevents, and
// never for a `const __device__` one.
//
//   before: @scale = internal addrspace(4) constant i32 2
//   after:  @scale = internal addrspace(4) externally_initialized constant i32 2
//           @llvm.compiler.used = [@scale]
#include "clang/device_semantics.h"
#include "dialect/passes.h"
#include "ir/values.h"
#include "support/demangle.h"
#include "support/fail.h"

static bool is_static_at_namespace_scope(LLVMValueRef variable) {
    const char *name = value_name(variable);
    return LLVMGetLinkage(variable) == LLVMInternalLinkage && starts_with(name, "_Z") &&
           !starts_with(name, "_ZZ") && !starts_with(name, "_ZG") && !starts_with(name, "_ZT");
}

static bool is_named_in(const Words *names, const char *symbol) {
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *mangled =
            g_strdup_printf("%zu%s", strlen(word_at(names, i)), word_at(names, i));
        if (strstr(symbol, mangled))
            return true;
    }
    return false;
}

static bool is_writable(LLVMValueRef variable, GHashTable *declared_constant) {
    if (address_space(variable) != SPACE_CONSTANT)
        return address_space(variable) == SPACE_GLOBAL && !LLVMIsGlobalConstant(variable);
    return LLVMIsNull(LLVMGetInitializer(variable)) ||
           !g_hash_table_lookup(declared_constant, variable);
}

// What clang appends to the name in relocatable code: the low half of the id's MD5, as a number.
static char *file_suffix(const char *cuid) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(checksum, (const guchar *)cuid, -1);
    guint64 halves[2];
    gsize size = sizeof halves;
    g_checksum_get_digest(checksum, (guint8 *)halves, &size);
    return g_strdup_printf("__static__%" G_GINT64_MODIFIER "x", GUINT64_FROM_LE(halves[0]));
}

// clang appends it only from the host's first use on; earlier code keeps the old name.
static void merge_suffixed_variables(LLVMModuleRef module, const char *suffix) {
    FOR_EACH_VARIABLE(variable, module) {
        g_autofree char *name = g_strconcat(value_name(variable), suffix, NULL);
        LLVMValueRef suffixed = LLVMGetNamedGlobal(module, name);
        if (!suffixed)
            continue;
        LLVMReplaceAllUsesWith(variable, LLVMConstPointerCast(suffixed, LLVMTypeOf(variable)));
        LLVMDeleteGlobal(variable);
    }
}

// Deletes llvm.compiler.used and returns its entries, without the constants in global memory if
// -fkeep-static-consts has listed them all.
static GPtrArray *take_compiler_used(LLVMModuleRef module, bool lists_all_constants) {
    GPtrArray *addresses = g_ptr_array_new();
    LLVMValueRef list = LLVMGetNamedGlobal(module, "llvm.compiler.used");
    for (int i = 0; list && i < LLVMGetNumOperands(LLVMGetInitializer(list)); i++) {
        LLVMValueRef address = LLVMGetOperand(LLVMGetInitializer(list), (unsigned)i);
        LLVMValueRef variable = LLVMIsAGlobalVariable(base_pointer(address));
        if (!lists_all_constants || !variable || !LLVMIsGlobalConstant(variable) ||
            address_space(variable) == SPACE_CONSTANT)
            g_ptr_array_add(addresses, address);
    }
    if (list)
        LLVMDeleteGlobal(list);
    return addresses;
}

static void add_compiler_used(LLVMModuleRef module, GPtrArray *addresses) {
    LLVMValueRef array = LLVMConstArray2(LLVMTypeOf(addresses->pdata[0]),
                                         (LLVMValueRef *)addresses->pdata, addresses->len);
    LLVMValueRef list = LLVMAddGlobal(module, LLVMTypeOf(array), "llvm.compiler.used");
    LLVMSetInitializer(list, array);
    LLVMSetLinkage(list, LLVMAppendingLinkage);
    LLVMSetSection(list, "llvm.metadata");
}

void expose_static_variables(LLVMModuleRef module, const Compile *compile,
                             GHashTable *declared_constant) {
    g_autofree char *suffix =
        compile->options->relocatable ? file_suffix(object_id(compile).hex) : g_strdup("");
    if (*suffix)
        merge_suffixed_variables(module, suffix);
    g_autoptr(GPtrArray) const_names = find_const_device_variables(compile);
    g_autoptr(GPtrArray) used = take_compiler_used(module, const_names->len > 0);
    LLVMTypeRef generic = LLVMPointerTypeInContext(LLVMGetModuleContext(module), 0);
    FOR_EACH_VARIABLE(variable, module) {
        if (!is_static_at_namespace_scope(variable))
            continue;
        if (is_writable(variable, declared_constant))
            LLVMSetExternallyInitialized(variable, true);
        else if (address_space(variable) != SPACE_CONSTANT &&
                 !is_named_in(const_names, value_name(variable)))
            continue;
        g_autofree char *name = g_strconcat(value_name(variable), suffix, NULL);
        set_value_name(variable, name);
        g_ptr_array_add(used, LLVMConstPointerCast(variable, generic));
    }
    if (used->len)
        add_compiler_used(module, used);
}

static bool calls_symbol_function(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module)
        if (starts_with(value_name(function), "cuda") && strstr(value_name(function), "Symbol"))
            return true;
    return false;
}

// Returns the variable that `call` registers if it is `const __device__` and host code passes its
// address on.
static LLVMValueRef get_used_const_variable(LLVMValueRef call) {
    enum { VARIABLE_OPERAND = 1, IS_CONSTANT_OPERAND = 6 }; // of __cudaRegisterVar
    LLVMValueRef variable = LLVMIsAGlobalVariable(LLVMGetOperand(call, VARIABLE_OPERAND));
    if (!variable || !LLVMIsGlobalConstant(variable) || !is_static_at_namespace_scope(variable) ||
        !LLVMIsNull(LLVMGetOperand(call, IS_CONSTANT_OPERAND)))
        return nullptr;
    g_autoptr(GPtrArray) users = instructions_using(variable);
    for (guint i = 0; i < users->len; i++)
        if (users->pdata[i] != call && !LLVMIsALoadInst(users->pdata[i]) &&
            !LLVMIsAGetElementPtrInst(users->pdata[i]))
            return variable;
    return variable_initialised_with(variable) ? variable : nullptr;
}

void reject_dropped_const_variables(LLVMModuleRef module, const Compile *compile) {
    LLVMValueRef registration = LLVMGetNamedFunction(module, "__cudaRegisterVar");
    if (!registration || !calls_symbol_function(module))
        return;
    g_autoptr(GPtrArray) kept_names = find_const_device_variables(compile);
    FOR_EACH_USER(call, registration) {
        LLVMValueRef variable = get_used_const_variable(call);
        if (variable && !is_named_in(kept_names, value_name(variable)))
            fail("%s: host code uses the const __device__ variable '%s', which clang omits from "
                 "the device code. Remove its const, or build this file with GPU_FRONTEND nvcc.",
                 compile->source, demangle(value_name(variable)));
    }
}
