#include "link/link.h"

#include "ir/numerics.h"
#include "ir/target.h"
#include "ir/values.h"
#include "link/undefined.h"
#include "optimize/optimize.h"
#include "optimize/shared_arrays.h"
#include "repair/c_library.h"
#include "repair/import.h"
#include "repair/kernels.h"
#include "repair/obstacles.h"
#include "repair/operations.h"
#include "repair/symbols.h"
#include "support/demangle.h"
#include "support/fail.h"
#include "support/file.h"
#include "toolchain/toolchain.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Comdat.h>

// Only what gpu-ir-gen wrote has been checked already.
static LLVMModuleRef read_input(LLVMContextRef context, GBytes *contents, const char *path) {
    blame_llvm_errors_on(path);
    return (g_str_has_suffix(path, ".codegen.bc") ? module_parse : import_module)(context, contents,
                                                                                  path);
}

static bool is_strong_definition(LLVMValueRef global) {
    return !LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage;
}

// A weak definition gives way to the library's.
static void weaken_rival(LLVMValueRef definition, LLVMValueRef rival, const char *path) {
    if (!rival || has_local_linkage(rival) || has_local_linkage(definition))
        return;
    if (LLVMIsAFunction(rival) && !LLVMIsDeclaration(definition) &&
        LLVMCountParams(rival) != LLVMCountParams(definition))
        fail("%s defines %s with %u parameters, but it has %u elsewhere; make the two agree", path,
             demangle(value_name(rival)), LLVMCountParams(definition), LLVMCountParams(rival));
    if (is_strong_definition(definition) && !LLVMIsDeclaration(rival)) {
        LLVMSetLinkage(rival, LLVMWeakAnyLinkage);
        LLVMSetComdat(rival, NULL);
    }
}

// Adds to `imported` the names that only the library has.
static void link_library(LLVMModuleRef module, const char *path, LLVMTargetMachineRef machine,
                         Words *imported) {
    LLVMModuleRef library = read_input(LLVMGetModuleContext(module), read_file(path), path);
    adopt_target(library, machine, path);
    FOR_EACH_FUNCTION(function, library) {
        LLVMValueRef rival = LLVMGetNamedFunction(module, value_name(function));
        if (is_strong_definition(function) && (!rival || LLVMIsDeclaration(rival)))
            words_add(imported, value_name(function));
        weaken_rival(function, rival, path);
    }
    FOR_EACH_VARIABLE(variable, library) {
        weaken_rival(variable, LLVMGetNamedGlobal(module, value_name(variable)), path);
    }
    link_into(module, library, path);
}

static void make_internal(LLVMValueRef function) {
    if (function && !LLVMIsDeclaration(function) && !is_kernel(function)) {
        LLVMSetLinkage(function, LLVMInternalLinkage);
        LLVMSetComdat(function, NULL);
    }
}

static bool needs_libdevice(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module) {
        if (could_be_math_function(function) ||
            (LLVMIsDeclaration(function) && g_str_has_prefix(value_name(function), "__nv_")))
            return true;
    }
    return false;
}

// Only the bodies that the module reaches are ever read.
static void link_libdevice(LLVMModuleRef module, const Options *options,
                           LLVMTargetMachineRef machine, Words *imported) {
    const char *path = find_libdevice(options);
    LLVMMemoryBufferRef buffer = NULL;
    LLVMModuleRef libdevice = NULL;
    char *message = NULL;
    blame_llvm_errors_on(path);
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message) ||
        LLVMGetBitcodeModuleInContext2(LLVMGetModuleContext(module), buffer, &libdevice))
        fail("cannot read libdevice at %s: %s", path, message);
    adopt_target(libdevice, machine, path);
    call_math_functions(module, libdevice);
    choose_math_functions(module, options);
    FOR_EACH_FUNCTION(function, libdevice) {
        if (is_strong_definition(function)) {
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
            words_add(imported, value_name(function));
        }
    }
    link_into(module, libdevice, path);
}

static void set_visibility(LLVMModuleRef module, const Options *options) {
    const bool exports_functions = options->relocatable || options->keep_device_functions;
    FOR_EACH_FUNCTION(function, module) {
        if (!exports_functions || is_helper(function))
            make_internal(function);
        // The driver finds kernels by name.
        if (is_kernel(function) && has_local_linkage(function))
            LLVMSetLinkage(function, LLVMExternalLinkage);
    }
}

static void restrict_kernel_pointers(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module) {
        for (unsigned i = 0; is_kernel(function) && i < LLVMCountParams(function); i++)
            if (is_pointer(LLVMGetParam(function, i)))
                add_attribute(function, i + 1, "noalias");
    }
}

static void warn_without_kernels(LLVMModuleRef module, const char *path, const Options *options) {
    static const char *const foreign[] = {".ll", ".bc", ".mlir", NULL};
    const char *kind = strrchr(module_source_name(module), '.');
    FOR_EACH_FUNCTION(function, module) {
        if (is_kernel(function))
            return;
    }
    if (kind && g_strv_contains(foreign, kind) && LLVMGetFirstFunction(module) &&
        !options->relocatable && !options->keep_device_functions)
        warn("%s has no kernel, so all of its functions are dropped. Define each kernel as "
             "ptx_kernel, or list the file among BITCODE_LIBRARIES.",
             path);
}

static void warn_of_shared_initial_values(LLVMModuleRef module, const char *path) {
    FOR_EACH_VARIABLE(variable, module) {
        LLVMValueRef value = LLVMGetInitializer(variable);
        if (is_shared_memory(variable) && value && LLVMIsNull(value) &&
            type_bytes(module, LLVMTypeOf(value)) > 0)
            warn("%s: the shared variable %s has the initial value zero, which a GPU does not "
                 "apply. Store it in the kernel, and initialise the variable with undef.",
                 path, demangle(value_name(variable)));
    }
}

static void repair(LLVMModuleRef module, const char *path, const Options *options) {
    blame_llvm_errors_on(path);
    resolve_symbols(module, options);
    repair_operations(module);
    blame_llvm_errors_on(path); // linking the helpers took the blame
    repair_kernels(module, path, options);
    warn_without_kernels(module, path, options);
    warn_of_shared_initial_values(module, path);
}

static void refuse_obstacle(const char *obstacle, const char *path) {
    if (obstacle)
        fail("%s: %s", path, obstacle);
}

// Libraries have what cannot work on purpose, in branches that they expect to be removed.
static void refuse_what_cannot_work(LLVMModuleRef module, LLVMTargetMachineRef machine,
                                    const Words *known, const char *path, const Options *options) {
    refuse_obstacle(find_undefined_behaviour(module), path);
    const char *obstacle = find_obstacle(module);
    if (!obstacle && undefined_names(module, options)->len == 0)
        return;
    LLVMModuleRef optimized = LLVMCloneModule(module);
    optimize_module(optimized, machine, options);
    refuse_obstacle(find_obstacle(optimized), path);
    const Words *names = undefined_names(optimized, options);
    if (names->len > 0)
        refuse_undefined(module, names, known, path);
    LLVMDisposeModule(optimized);
}

GBytes *link_stage(GBytes *bitcode, const char *path, const Words *libraries,
                   const Options *options, const Arch *arch) {
    blame_llvm_errors_on(path);
    LLVMTargetMachineRef machine = target_machine_new(options, arch, LLVM_PTX_VERSION);
    LLVMModuleRef module = read_input(context_new(), bitcode, path);
    adopt_target(module, machine, path);
    g_autoptr(GPtrArray) names = words_new();
    for (guint i = 0; i < libraries->len; i++)
        link_library(module, word_at(libraries, i), machine, names);
    repair(module, path, options);
    if (needs_libdevice(module))
        link_libdevice(module, options, machine, names);
    blame_llvm_errors_on(path);
    // Every object gets its own copy of these, so relocatable code must not export them.
    for (guint i = 0; i < names->len; i++)
        make_internal(LLVMGetNamedFunction(module, word_at(names, i)));
    set_visibility(module, options);
    if (options->restrict_pointers)
        restrict_kernel_pointers(module);
    align_shared_arrays(module);
    apply_numerics(module, options, arch);
    // What a misspelt call was meant for is unused, and about to be dropped.
    if (undefined_names(module, options)->len > 0)
        add_defined_names(names, module);
    module_run_passes(module, "globaldce", NULL);
    refuse_what_cannot_work(module, machine, names, path, options);
    give_ptx_names(module, path);
    return module_bitcode(module);
}
