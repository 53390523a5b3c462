#include "frontend/mlir.h"

#include "repair/import.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/process.h"
#include "toolchain/toolchain.h"

#include <stdio.h>

// All that may stand around the three dialects in a kernel.
#define LOWERING "convert-vector-to-scf,expand-strided-metadata,lower-affine,convert-scf-to-cf,"

typedef struct {
    const char *source;
    const char *input; // the source, or a copy without its byte-order mark
    const Options *options;
    Words *dependencies;
} Job;

// They lie beside the real clang, in LLVM's own folder.
static char *find_mlir_program(const Job *job, const char *name) {
    g_autofree char *clang = realpath(find_clang(job->options), NULL);
    g_autofree char *folder = g_path_get_dirname(clang);
    g_autofree char *versioned = g_strconcat(name, "-22", NULL);
    char *beside = g_build_filename(folder, name, NULL);
    char *path = is_file(beside) ? beside : g_find_program_in_path(versioned);
    if (!path)
        fail("%s needs %s, which is neither in %s nor on PATH. Install mlir-22-tools.", job->source,
             versioned, folder);
    words_add(job->dependencies, path);
    return path;
}

// A crash's stack dump is of no use to the reader.
static GBytes *run_mlir(const Job *job, const char *program, const char *const *arguments) {
    g_auto(Scratch) output = scratch_new(NULL);
    g_autoptr(GPtrArray) command = words_new();
    // Given a toolkit by this variable, CUDA_HOME or CUDA_PATH, MLIR would link its libdevice into
    // each module, with approximate square roots and whatever the flags say. Empty means none.
    words_add(command, "env", "CUDA_ROOT=");
    words_add(command, find_mlir_program(job, program), "--mlir-disable-threading",
              "--mlir-print-op-on-diagnostic=false", "-o", output.path);
    words_add_list(command, arguments);
    const Outcome outcome = run_command(command);
    g_auto(GStrv) said = g_strsplit(outcome.messages, "PLEASE submit a bug report", 2);
    g_autoptr(GString) messages = g_string_new(*said);
    g_string_replace(messages, job->input, job->source, 0);
    fputs(messages->str, stderr);
    if (outcome.failure)
        fail("%s: %s %s. Write it in MLIR 22's gpu, nvvm and llvm dialects; nvgpu, arith, math, "
             "index, memref, vector, scf, cf, affine and func are lowered too.",
             job->source, program, outcome.failure);
    return read_file(output.path);
}

// A copy has no lasting name to put in a line table.
static const char *line_table_pass(const Job *job) {
    return (job->options->line_info || job->options->device_debug) && job->input == job->source
               ? "ensure-debug-info-scope-on-llvm-func{emission-kind=DebugDirectivesOnly},"
               : "";
}

// What was not lowered keeps its place in the source, for mlir-translate to name.
static LLVMModuleRef lower_whole_file(const Job *job, LLVMContextRef context) {
    g_autofree char *pipeline =
        g_strdup_printf("--pass-pipeline=builtin.module(convert-nvgpu-to-nvvm," LOWERING
                        "convert-nvvm-to-llvm,convert-to-llvm,%sreconcile-unrealized-casts)",
                        line_table_pass(job));
    const char *const lower[] = {pipeline, "--mlir-print-debuginfo", "--mlir-print-op-generic",
                                 job->input, NULL};
    g_auto(Scratch) lowered = scratch_new(run_mlir(job, "mlir-opt", lower));
    const char *const translate[] = {"--mlir-to-llvmir", "--allow-unregistered-dialect",
                                     lowered.path, NULL};
    return import_module(context, run_mlir(job, "mlir-translate", translate), job->source);
}

// The bytes of an MLIR string, from after its opening quote.
static GBytes *unquoted(const char *at) {
    GString *bytes = g_string_new(NULL);
    for (; *at && *at != '"'; at++) {
        if (*at == '\\' && g_ascii_isxdigit(at[1])) {
            g_string_append_c(
                bytes, (char)((g_ascii_xdigit_value(at[1]) * 16) + g_ascii_xdigit_value(at[2])));
            at += 2;
        } else {
            at += *at == '\\';
            g_string_append_c(bytes, *at);
        }
    }
    return g_string_free_to_bytes(bytes);
}

// Each gpu.module has its own names. Outlining gives all of one function's launches the same.
static void keep_apart(LLVMValueRef global, GHashTable *defined, const char *module_name) {
    if (LLVMIsDeclaration(global) || g_hash_table_add(defined, g_strdup(value_name(global))) ||
        has_local_linkage(global))
        return;
    g_autofree char *name = g_strconcat(module_name, "::", value_name(global), NULL);
    set_value_name(global, name);
}

// NULL unless the line is `gpu.binary @name [..., offload = "<bitcode>">]`. The last of its objects
// is for the target that was attached here.
static LLVMModuleRef read_gpu_binary(LLVMContextRef context, const char *line, GHashTable *defined,
                                     const char *source) {
    static const char start[] = "gpu.binary @";
    static const char bitcode[] = "offload = \"";
    const char *object = starts_with(line, start) ? g_strrstr(line, bitcode) : NULL;
    if (!object)
        return NULL;
    g_autoptr(GBytes) bytes = unquoted(object + strlen(bitcode));
    LLVMModuleRef part = import_module(context, bytes, source);
    g_autofree char *name = g_strndup(line + strlen(start), strcspn(line + strlen(start), " "));
    FOR_EACH_FUNCTION(function, part)
        keep_apart(function, defined, name);
    FOR_EACH_VARIABLE(variable, part)
        keep_apart(variable, defined, name);
    return part;
}

// In pairs, since each link goes through all that its destination has.
static LLVMModuleRef link_all(const GPtrArray *parts, const char *source) {
    for (guint step = 1; step < parts->len; step *= 2)
        for (guint i = 0; i + step < parts->len; i += 2 * step)
            link_into(parts->pdata[i], parts->pdata[i + step], source);
    return parts->pdata[0];
}

// Each gpu.module becomes one line, a gpu.binary.
static char *serialize_gpu_modules(const Job *job, const Arch *arch) {
    g_autofree char *pipeline = g_strdup_printf(
        "--pass-pipeline=builtin.module(convert-nvgpu-to-nvvm,gpu-launch-sink-index-computations,"
        "gpu-kernel-outlining,nvvm-attach-target{chip=%s features=+ptx%d O=0},"
        "gpu.module(" LOWERING "convert-nvvm-to-llvm,convert-gpu-to-nvvm{has-redux=%d},"
        "convert-to-llvm,reconcile-unrealized-casts),%sgpu-module-to-binary{format=llvm})",
        arch->name, LLVM_PTX_VERSION, arch->number >= 80, line_table_pass(job));
    const char *const arguments[] = {pipeline, "--mlir-print-local-scope", job->input, NULL};
    return g_strdup(bytes_text(run_mlir(job, "mlir-opt", arguments)));
}

LLVMModuleRef lower_mlir(const char *source, const Options *options, const Arch *arch,
                         Words *dependencies) {
    g_auto(Scratch) copy = scratch_new(text_bytes(read_text(source)));
    const bool is_marked = starts_with(bytes_text(read_file(source)), BYTE_ORDER_MARK);
    const Job job = {source, is_marked ? copy.path : source, options, dependencies};
    g_auto(GStrv) lines = g_strsplit_set(serialize_gpu_modules(&job, arch), "\n", -1);
    LLVMContextRef context = context_new();
    g_autoptr(GHashTable) defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (char **line = lines; *line; line++) {
        LLVMModuleRef part = read_gpu_binary(context, g_strchug(*line), defined, source);
        if (part)
            g_ptr_array_add(parts, part);
    }
    return parts->len ? link_all(parts, source) : lower_whole_file(&job, context);
}
