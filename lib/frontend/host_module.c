#include "frontend/host_module.h"

#include "frontend/host_constants.h"
#include "frontend/host_symbols.h"

static void rename_after(LLVMValueRef global, const char *old_id, const char *new_id) {
    g_autoptr(GString) name = g_string_new(value_name(global));
    if (g_string_replace(name, old_id, new_id, 1))
        set_value_name(global, name->str);
}

// The device linker knows a relocatable object by an id that clang takes from the source's path
// alone. One source built twice into a program needs two.
static void make_module_id_unique(LLVMModuleRef module, const char *id) {
    FOR_EACH_VARIABLE(variable, module) {
        if (g_strcmp0(LLVMGetSection(variable), "__nv_module_id") != 0)
            continue;
        size_t size = 0;
        const char *old_id = LLVMGetAsString(LLVMGetInitializer(variable), &size);
        g_autofree char *new_id = g_strconcat("__nv_", id, NULL);
        new_id[size - 1] = '\0';
        FOR_EACH_FUNCTION(function, module) {
            rename_after(function, old_id, new_id);
        }
        FOR_EACH_IN(LLVMValueRef, alias, LLVMGetFirstGlobalAlias(module), LLVMGetNextGlobalAlias) {
            rename_after(alias, old_id, new_id);
        }
        LLVMSetInitializer(variable, LLVMConstStringInContext2(LLVMGetModuleContext(module), new_id,
                                                               size - 1, false));
    }
}

// AddressSanitizer would poison bytes of the fatbin that follow the placeholder's end. It leaves
// alone what is aligned more strictly than its red zones.
static void hide_placeholder_from_sanitizer(LLVMModuleRef module) {
    enum { BEYOND_RED_ZONE = 64 };
    FOR_EACH_VARIABLE(variable, module) {
        const char *section = LLVMGetSection(variable);
        if (g_strcmp0(section, ".nv_fatbin") == 0 || g_strcmp0(section, "__nv_relfatbin") == 0)
            LLVMSetAlignment(variable, BEYOND_RED_ZONE);
    }
}

// LLVM's ThreadSanitizer calls these, which GCC 12's runtime lacks. It intercepts the originals.
static void alias_thread_sanitizer_functions(LLVMModuleRef module) {
    static const char aliases[] = ".set __tsan_memcpy, memcpy\n.set __tsan_memmove, memmove\n"
                                  ".set __tsan_memset, memset\n";
    FOR_EACH_FUNCTION(function, module) {
        if (has_attribute(function, FUNCTION_INDEX, "sanitize_thread")) {
            LLVMAppendModuleInlineAsm(module, aliases, strlen(aliases));
            return;
        }
    }
}

// A stub only hands its arguments to the runtime. Optimising and inlining it saves nanoseconds of
// a launch's microseconds, and is most of the host half's time in a file of many kernels.
static void leave_callers_unoptimized(LLVMValueRef callee) {
    static const char *const opposed[] = {"alwaysinline", "minsize", "optsize", "optdebug"};
    FOR_EACH_USE(use, callee) {
        LLVMValueRef call = LLVMGetUser(use);
        if (!LLVMIsAInstruction(call))
            continue;
        LLVMValueRef stub = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
        for (size_t i = 0; i < G_N_ELEMENTS(opposed); i++)
            LLVMRemoveEnumAttributeAtIndex(stub, FUNCTION_INDEX, attribute_kind(opposed[i]));
        add_attribute(stub, FUNCTION_INDEX, "noinline");
        add_attribute(stub, FUNCTION_INDEX, "optnone");
    }
}

void finish_host_module(LLVMModuleRef module, const char *id) {
    static const char *const runtime_calls[] = {"__cudaPopCallConfiguration",
                                                "__cudaRegisterFunction"};
    make_module_id_unique(module, id);
    hide_placeholder_from_sanitizer(module);
    alias_thread_sanitizer_functions(module);
    for (size_t i = 0; i < G_N_ELEMENTS(runtime_calls); i++)
        if (LLVMGetNamedFunction(module, runtime_calls[i]))
            leave_callers_unoptimized(LLVMGetNamedFunction(module, runtime_calls[i]));
}

void match_host_compiler(LLVMModuleRef module, const Compile *compile, Words *dependencies) {
    initialize_shadow_variables(module, compile, dependencies);
    match_host_symbols(module, compile, dependencies);
}
