#include "codegen/stages.h"

#include "ir/target.h"
#include "ir/time_limit.h"
#include "ir/values.h"
#include "optimize/optimize.h"
#include "recipes/fingerprint.h"
#include "repair/runaway.h"
#include "toolchain/toolchain.h"
#include "units/copies.h"
#include "units/link_units.h"

typedef struct {
    const Options *options;
    const Arch *arch;
    const char *path;
} Job;

static LLVMModuleRef optimize(LLVMModuleRef module, const Job *job) {
    LLVMTargetMachineRef machine = target_machine_new(job->options, job->arch, LLVM_PTX_VERSION);
    TimeLimit *limit = start_time_limit(module, "optimising", job->path);
    optimize_module(module, machine, job->options);
    verify_pass_output(module, "the optimiser");
    stop_time_limit(limit);
    LLVMDisposeTargetMachine(machine);
    return module;
}

static GBytes *optimize_unit(LLVMModuleRef unit, const void *job) {
    suffix_copies(optimize(unit, job));
    return module_bitcode(unit);
}

// A variable that the whole module owns, and that units only borrow.
typedef struct {
    char *name;
    LLVMLinkage linkage;
} Borrowed;

// Alone with a local variable, one unit would drop the store that another's load needs. Shared
// memory is different: no two kernels ever see the same, so each unit may have its own.
static GArray *lend_variables(LLVMModuleRef module, const Options *options) {
    GArray *borrowed = g_array_new(FALSE, FALSE, sizeof(Borrowed));
    FOR_EACH_VARIABLE(variable, module) {
        if (LLVMIsDeclaration(variable) || LLVMGetLinkage(variable) == LLVMAppendingLinkage)
            continue;
        if (is_shared_memory(variable) && (has_local_linkage(variable) || !options->relocatable)) {
            LLVMSetLinkage(variable, LLVMInternalLinkage);
            continue;
        }
        const Borrowed entry = {g_strdup(value_name(variable)), LLVMGetLinkage(variable)};
        g_array_append_val(borrowed, entry);
        LLVMSetLinkage(variable, LLVMAvailableExternallyLinkage);
    }
    return borrowed;
}

static void set_linkages(LLVMModuleRef module, const GArray *borrowed, bool as_before) {
    for (guint i = 0; i < borrowed->len; i++) {
        const Borrowed *entry = &g_array_index(borrowed, Borrowed, i);
        LLVMSetLinkage(LLVMGetNamedGlobal(module, entry->name),
                       as_before ? entry->linkage : LLVMExternalLinkage);
    }
}

static void remove_kernels(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module) {
        if (is_kernel(function))
            LLVMDeleteFunction(function);
    }
    module_run_passes(module, "globaldce", NULL);
}

// NULL if the module cannot be divided, which may leave it changed.
static GBytes *optimize_by_unit(LLVMModuleRef module, const Words *kernels, const char *path,
                                const Job *job) {
    const GArray *borrowed = lend_variables(module, job->options);
    Store *store = store_open(job->options, STAGE_OPTIMIZE, job->arch, path, "");
    const GArray *units = map_units(module, kernels, NULL, store, optimize_unit, job);
    set_linkages(module, borrowed, !units);
    if (!units)
        return NULL;
    remove_kernels(module);
    link_units(module, units, store);
    store_save(store);
    unsuffix_lone_copies(module);
    set_linkages(module, borrowed, true);
    module_run_passes(module, "globaldce", NULL);
    return module_bitcode(module);
}

GBytes *optimize_stage(GBytes *bitcode, const char *path, const Options *options,
                       const Arch *arch) {
    blame_llvm_errors_on(path);
    const Job job = {options, arch, path};
    LLVMModuleRef module = module_parse(context_new(), bitcode, path);
    refuse_runaway_code(module, path);
    drop_stale_recipes(module);
    LLVMTargetMachineRef machine = target_machine_new(options, arch, LLVM_PTX_VERSION);
    adopt_target(module, machine, path);
    LLVMDisposeTargetMachine(machine);
    const Words *kernels = divisible_kernels(module);
    GBytes *optimized = kernels ? optimize_by_unit(module, kernels, path, &job) : NULL;
    return optimized ? optimized : module_bitcode(optimize(module, &job));
}
