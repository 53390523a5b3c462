#include "codegen/stages.h"

#include "codegen/nvvm.h"
#include "codegen/ptx_join.h"
#include "codegen/truncating_stores.h"
#include "codegen/tuned_code.h"
#include "ir/target.h"
#include "ir/time_limit.h"
#include "optimize/late_unpacking.h"
#include "optimize/shared_arrays.h"
#include "repair/initial_values.h"
#include "repair/nvptx_workarounds.h"
#include "support/fail.h"
#include "support/file.h"
#include "toolchain/toolchain.h"
#include "units/units.h"

typedef struct {
    const Options *options;
    const Arch *arch;
    int version;
    const char *path;
} Job;

// ptxas 13.0 forgets that these wrap, so that -(-32768) compares as positive. A product is right.
static GBytes *avoid_short_negation(GBytes *ptx) {
    static const struct {
        const char *instruction, *replacement;
    } cures[] = {
        {"neg.s16", "\tmul.lo.s16 \\1, \\2, -1;"},
        {"abs.s16",
         "\t{ .reg .b16 negated; mul.lo.s16 negated, \\2, -1; max.s16 \\1, \\2, negated; }"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cures); i++) {
        if (!strstr(bytes_text(ptx), cures[i].instruction))
            continue;
        g_autofree char *pattern =
            g_strdup_printf("^\t\\Q%s\\E \t(%%\\w+), (%%\\w+);", cures[i].instruction);
        g_autoptr(GRegex) line = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
        g_autoptr(GBytes) before = ptx;
        char *mended =
            g_regex_replace(line, bytes_text(before), -1, 0, cures[i].replacement, 0, NULL);
        ptx = g_bytes_new_take(mended, strlen(mended));
    }
    return ptx;
}

// Other compilers' debug information has NVPTX write this, and ptxas then does not optimise.
static GBytes *without_debug_target(GBytes *ptx) {
    static const char debug[] = ", debug\n";
    const char *end = strchr(strstr(bytes_text(ptx), "\n.target ") + 1, '\n') + 1;
    if (!starts_with(end - strlen(debug), debug))
        return ptx;
    g_autoptr(GBytes) before = ptx;
    GString *text = g_string_new(bytes_text(before));
    g_string_replace(text, debug, "\n", 1);
    return g_string_free_to_bytes(text);
}

static GBytes *emit_whole(LLVMModuleRef module, const void *context) {
    const Job *job = context;
    LLVMTargetMachineRef machine = target_machine_new(job->options, job->arch, job->version);
    LLVMMemoryBufferRef ptx = NULL;
    char *message = NULL;
    TimeLimit *limit = start_time_limit(module, "generating PTX for", job->path);
    order_shared_variables(module);
    apply_nvptx_workarounds(module);
    verify_pass_output(module, "the preparation for NVPTX");
    blame_functions(LLVMGetFirstFunction(module), NULL);
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMAssemblyFile, &message, &ptx))
        fail("%s: %s", job->path, message);
    blame_functions(NULL, NULL);
    stop_time_limit(limit);
    LLVMDisposeTargetMachine(machine);
    GBytes *mended = copy_truncated_floats(avoid_short_negation(buffer_bytes(ptx)));
    return job->options->device_debug ? mended : unpack_late(without_debug_target(mended));
}

// Those that the PTX must have even if no kernel uses them.
static Words *visible_variables(LLVMModuleRef module) {
    Words *names = words_new();
    FOR_EACH_VARIABLE(variable, module) {
        if (!LLVMIsDeclaration(variable) && !has_local_linkage(variable) &&
            LLVMGetLinkage(variable) != LLVMAppendingLinkage)
            words_add(names, value_name(variable));
    }
    return names;
}

static GBytes *emit_by_unit(LLVMModuleRef module, const Job *job) {
    const Words *kernels = divisible_kernels(module);
    if (!kernels)
        return emit_whole(module, job);
    Options settled = *job->options;
    settled.ptx_version = g_strdup_printf("%d", job->version);
    Store *store = store_open(&settled, STAGE_PTX, job->arch, job->path, "");
    const GArray *parts =
        map_units(module, kernels, visible_variables(module), store, emit_whole, job);
    store_save(store);
    GBytes *joined = parts ? join_ptx(parts) : NULL;
    return joined ? joined : emit_whole(module, job);
}

GBytes *ptx_stage(GBytes *bitcode, const char *path, const Options *options, const Arch *arch) {
    blame_llvm_errors_on(path);
    const Job job = {options, arch, assembler_ptx_version(options), path};
    require_ptx_for_arch(job.version, arch);
    LLVMModuleRef module = module_parse(context_new(), bitcode, path);
    LLVMTargetMachineRef machine = target_machine_new(options, arch, job.version);
    adopt_target(module, machine, path);
    LLVMDisposeTargetMachine(machine);
    respell_initial_values(module);
    if (uses_nvvm_backend(options))
        return nvvm_ptx(module, path, options, arch);
    return apply_ptx_recipes(emit_by_unit(module, &job), module, bitcode,
                             &(Assembly){options, arch, .path = path});
}
