// The host's side of a kernel: the stub that launches it, and its registration.
#include "dialect/host_passes.h"
#include "dialect/passes.h"
#include "support/demangle.h"

#include <llvm-c/Comdat.h>
#include <stdlib.h>

static const char stub_prefix[] = "__device_stub__";

// A mangled kernel name starts with its namespaces and then its own name, each a length and that
// many characters. Letters for nesting and linkage lie between them.
static char *mangled_kernel_name(const char *stub) {
    for (const char *part = stub + strlen("_Z");;) {
        part += strspn(part, "NLSt");
        char *name = NULL;
        size_t length = strtoul(part, &name, 10);
        if (name == part || length > strlen(name))
            return NULL;
        if (g_str_has_prefix(name, stub_prefix))
            return g_strdup_printf("%.*s%zu%s", (int)(part - stub), stub,
                                   length - strlen(stub_prefix), name + strlen(stub_prefix));
        part = name + length;
    }
}

char *get_stub_kernel_name(const char *function_name) {
    if (g_str_has_prefix(function_name, stub_prefix))
        return g_strdup(function_name + strlen(stub_prefix));
    return g_str_has_prefix(function_name, "_Z") ? mangled_kernel_name(function_name) : nullptr;
}

// A linker that discarded the comdat in favour of another object's would discard the alias too.
LLVMValueRef add_symbol_alias(LLVMValueRef global, const char *name, LLVMLinkage linkage) {
    LLVMSetComdat(global, nullptr);
    LLVMValueRef alias =
        LLVMAddAlias2(LLVMGetGlobalParent(global), LLVMGlobalGetValueType(global), 0, global, name);
    LLVMSetLinkage(alias, linkage);
    LLVMSetVisibility(alias, LLVMGetVisibility(global));
    return alias;
}

// Only a template's specialisation has its return type in its symbol.
static bool is_template_kernel(const char *kernel_name) {
    g_autofree char *declaration = demangle(kernel_name);
    return g_str_has_prefix(declaration, "void ");
}

// An explicit instantiation or specialisation stays available to other objects as a weak alias.
void keep_template_stubs_local(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(stub, module) {
        g_autofree char *name = get_stub_kernel_name(value_name(stub));
        if (!name || LLVMIsDeclaration(stub) || has_local_linkage(stub))
            continue;
        if (LLVMGetLinkage(stub) != LLVMLinkOnceODRLinkage) {
            if (!is_template_kernel(name))
                continue;
            g_autofree char *local_name = g_strconcat(name, ".local", nullptr);
            set_value_name(stub, local_name);
            add_symbol_alias(stub, name, LLVMWeakAnyLinkage);
        }
        LLVMSetComdat(stub, nullptr);
        LLVMSetLinkage(stub, LLVMInternalLinkage);
    }
}

void name_stubs_as_kernels(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(each, module) {
        g_autofree char *name = get_stub_kernel_name(value_name(each));
        if (!name)
            continue;
        set_value_name(each, name);
        if (LLVMGetComdat(each))
            LLVMSetComdat(each, LLVMGetOrInsertComdat(module, name));
    }
}

// Each entry of the list is {priority, function, data}; those of one priority run in order.
void register_kernels_first(LLVMModuleRef module) {
    LLVMValueRef list = LLVMGetNamedGlobal(module, "llvm.global_ctors");
    if (!list)
        return;
    LLVMValueRef old = LLVMGetInitializer(list);
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(old); i++) {
        LLVMValueRef entry = LLVMGetOperand(old, i);
        bool registers = g_str_equal(value_name(LLVMGetOperand(entry, 1)), "__cuda_module_ctor");
        g_ptr_array_insert(entries, registers ? 0 : -1, entry);
    }
    LLVMSetInitializer(list, LLVMConstArray2(LLVMGetElementType(LLVMTypeOf(old)),
                                             (LLVMValueRef *)entries->pdata, entries->len));
}
