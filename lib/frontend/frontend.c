#include "frontend/frontend.h"

#include "clang/command.h"
#include "clang/depfile.h"
#include "dialect/dialect.h"
#include "dialect/extern_variables.h"
#include "frontend/host_module.h"
#include "frontend/mlir.h"
#include "frontend/parse.h"
#include "frontend/tuned.h"
#include "interface/from_module.h"
#include "repair/import.h"
#include "repair/symbols.h"
#include "support/fail.h"
#include "support/file.h"
#include "toolchain/toolchain.h"

// Byte offsets into the source, which a comment would change.
static void drop_source_offsets(LLVMModuleRef module) {
    const unsigned kind = LLVMGetMDKindIDInContext(LLVMGetModuleContext(module), "srcloc", 6);
    FOR_EACH_FUNCTION(function, module) {
        FOR_EACH_INSTRUCTION(instruction, function) {
            if (LLVMHasMetadata(instruction))
                LLVMSetMetadata(instruction, kind, NULL);
        }
    }
}

// A generated source's path holds the build folder, on which no output may depend.
static void name_after_source(LLVMModuleRef module, const char *source) {
    g_autofree char *name = g_path_get_basename(source);
    LLVMSetSourceFileName(module, name, strlen(name));
}

static LLVMModuleRef compile_to_module(const Compile *compile, Words *dependencies) {
    g_autoptr(GBytes) bitcode = parse_source(compile, dependencies);
    blame_llvm_errors_on(compile->source);
    LLVMModuleRef module = module_parse(context_new(), bitcode, compile->source);
    dialect_fix_module(module, compile);
    drop_source_offsets(module);
    name_after_source(module, compile->source);
    return module;
}

static GBytes *read_ir(const char *source, const Options *options, const Arch *arch,
                       Words *dependencies) {
    LLVMModuleRef module = g_str_has_suffix(source, ".mlir")
                               ? lower_mlir(source, options, arch, dependencies)
                               : import_module(context_new(), read_file(source), source);
    name_after_source(module, source);
    words_add(dependencies, source);
    return module_bitcode(module);
}

SourceKind source_kind(const char *source, const Options *options) {
    if (g_str_has_suffix(source, ".cu") || g_strcmp0(options->language, "cu") == 0)
        return SOURCE_CUDA;
    if (g_str_has_suffix(source, ".c"))
        return SOURCE_C;
    if (g_str_has_suffix(source, ".ll") || g_str_has_suffix(source, ".bc") ||
        g_str_has_suffix(source, ".mlir"))
        return SOURCE_IR;
    return SOURCE_UNKNOWN;
}

static Compile device_compile(const char *source, const Options *options, const Arch *arch) {
    require_ptx_for_arch(toolkit_ptx_version(options), arch);
    return (Compile){options, HALF_DEVICE, *arch, source, source_kind(source, options) == SOURCE_C};
}

static GBytes *untuned_device_ir(const char *source, const Options *options, const Arch *arch,
                                 Words *dependencies) {
    const SourceKind kind = source_kind(source, options);
    if (kind == SOURCE_IR)
        return read_ir(source, options, arch, dependencies);
    if (kind == SOURCE_UNKNOWN)
        fail("%s is not a .cu, .c, .ll, .bc or .mlir file; rename it, or give -x cu", source);
    const Compile compile = device_compile(source, options, arch);
    return module_bitcode(compile_to_module(&compile, dependencies));
}

GBytes *device_ir_stage(const char *source, const Options *options, const Arch *arch,
                        Words *dependencies) {
    options = with_tuned_macros(options, source, dependencies);
    return mark_tuned_kernels(untuned_device_ir(source, options, arch, dependencies), source,
                              options, arch, dependencies);
}

GBytes *interface_stage(const char *source, const Options *options, const Arch *arch,
                        Words *dependencies) {
    const SourceKind kind = source_kind(source, options);
    if (kind != SOURCE_CUDA && kind != SOURCE_C)
        fail("%s is not a .cu or .c file; give gpu-pack header its PTX or its cubin instead",
             source);
    options = with_tuned_macros(options, source, dependencies);
    Compile compile = device_compile(source, options, arch);
    compile.describes_types = true;
    g_autoptr(GBytes) bitcode = parse_source(&compile, dependencies);
    blame_llvm_errors_on(source);
    json_t *interface = interface_from_module(module_parse(context_new(), bitcode, source));
    add_launch_macros(interface, source, options);
    return text_bytes(json_dumps(interface, JSON_COMPACT));
}

GBytes *host_ir_stage(const char *source, const Options *options, Words *dependencies) {
    options = with_tuned_macros(options, source, dependencies);
    const Compile compile = {options, HALF_HOST, lowest_arch(options), source, false};
    LLVMModuleRef module = compile_to_module(&compile, dependencies);
    match_host_compiler(module, &compile, dependencies);
    register_ptx_names(module);
    finish_host_module(module, object_id(&compile).hex);
    reject_host_use_of_extern_variables(module, &compile, dependencies);
    return module_bitcode(module);
}

GBytes *host_object_stage(GBytes *bitcode, const char *path, const Options *options) {
    g_auto(Scratch) input = scratch_new(bitcode);
    g_auto(Scratch) output = scratch_new(NULL);
    g_autoptr(GPtrArray) command = clang_host_object_command(options);
    words_add(command, input.path, "-o", output.path);
    run_or_fail(command, path);
    return read_file(output.path);
}

GBytes *nvcc_ptx_stage(const char *source, const Options *options, const Arch *arch,
                       Words *dependencies) {
    g_auto(Scratch) output = scratch_new(NULL);
    g_auto(Scratch) depfile = scratch_new(NULL);
    g_autoptr(GPtrArray) command = words_new();
    words_add(command, find_nvcc(options), "-forward-unknown-to-host-compiler");
    words_extend(command, options->nvcc_flags);
    words_addf(command, "-arch=compute_%s", arch_short_name(arch));
    words_add(command, "-ptx", "-x", "cu", source, "-o", output.path, "-MD", "-MF", depfile.path);
    run_or_fail(command, source);
    depfile_read(dependencies, depfile.path);
    return read_file(output.path);
}
