#include "ir/module.h"

#include "support/fail.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>

static void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, G_GNUC_UNUSED void *unused) {
    const LLVMDiagnosticSeverity severity = LLVMGetDiagInfoSeverity(diagnostic);
    if (severity == LLVMDSError)
        fail_for_llvm(LLVMGetDiagInfoDescription(diagnostic));
}

LLVMContextRef context_new(void) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, on_diagnostic, NULL);
    return context;
}

LLVMModuleRef module_parse(LLVMContextRef context, GBytes *contents, const char *path) {
    gsize size = 0;
    const char *data = g_bytes_get_data(contents, &size);
    if (size == 0)
        fail("%s is empty, so it holds no IR; build it again", path);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(data, size, path);
    LLVMModuleRef module = NULL;
    char *message = NULL;
    if (LLVMParseIRInContext2(context, buffer, &module, &message))
        fail(
            "%s is not IR that LLVM 22 can read: %s\nIf another LLVM wrote it, use bitcode from an "
            "older one, or PTX from a newer one.",
            path, g_strchomp(message));
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

GBytes *buffer_bytes(LLVMMemoryBufferRef buffer) {
    const size_t size = LLVMGetBufferSize(buffer);
    char *data = g_malloc(size + 1);
    memcpy(data, LLVMGetBufferStart(buffer), size);
    data[size] = '\0';
    LLVMDisposeMemoryBuffer(buffer);
    return g_bytes_new_take(data, size);
}

GBytes *module_bitcode(LLVMModuleRef module) {
    return buffer_bytes(LLVMWriteBitcodeToMemoryBuffer(module));
}

void module_verify(LLVMModuleRef module, const char *path) {
    char *message = NULL;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        fail("%s is not valid IR: %s\nCorrect it, or the compiler that wrote it.", path,
             g_strchomp(message));
    LLVMDisposeMessage(message);
}

void verify_pass_output(LLVMModuleRef module, const char *passes) {
    char *message = nullptr;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message)) {
        blame_functions(LLVMGetFirstFunction(module), nullptr);
        fail_for_llvm(g_strdup_printf("the IR is invalid after %s: %.500s", passes, message));
    }
    LLVMDisposeMessage(message);
}

void link_into(LLVMModuleRef module, LLVMModuleRef other, const char *path) {
    blame_llvm_errors_on(path);
    if (LLVMLinkModules2(module, other))
        fail("%s cannot be linked", path);
}

static void end_passes(LLVMErrorRef error, LLVMPassBuilderOptionsRef options) {
    if (error)
        fail_for_llvm(LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
    blame_functions(NULL, NULL);
}

void module_run_passes(LLVMModuleRef module, const char *pipeline, LLVMTargetMachineRef machine) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    blame_functions(LLVMGetFirstFunction(module), NULL);
    end_passes(LLVMRunPasses(module, pipeline, machine, options), options);
}

void function_run_passes(LLVMValueRef function, const char *pipeline,
                         LLVMTargetMachineRef machine) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    blame_functions(function, LLVMGetNextFunction(function));
    end_passes(LLVMRunPassesOnFunction(function, pipeline, machine, options), options);
}

const char *value_name(LLVMValueRef value) {
    size_t length = 0;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

void set_value_name(LLVMValueRef value, const char *name) {
    LLVMSetValueName2(value, name, strlen(name));
}

const char *module_source_name(LLVMModuleRef module) {
    size_t length = 0;
    return LLVMGetSourceFileName(module, &length);
}

char *first_metadata_text(LLVMModuleRef module, const char *list) {
    const unsigned count = LLVMGetNamedMetadataNumOperands(module, list);
    g_autofree LLVMValueRef *nodes = g_new(LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(module, list, nodes);
    return count ? LLVMPrintValueToString(*nodes) : NULL;
}

bool is_kernel(LLVMValueRef function) {
    return LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv;
}

bool has_local_linkage(LLVMValueRef global) {
    const LLVMLinkage linkage = LLVMGetLinkage(global);
    return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

LLVMValueRef declared_function(LLVMModuleRef module, const char *name, LLVMTypeRef type) {
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    return function ? function : LLVMAddFunction(module, name, type);
}

LLVMTypeRef passed_type(LLVMValueRef function, unsigned place) {
    LLVMAttributeRef copy =
        LLVMGetEnumAttributeAtIndex(function, place + 1, attribute_kind("byval"));
    return copy ? LLVMGetTypeAttributeValue(copy) : LLVMTypeOf(LLVMGetParam(function, place));
}

bool is_grid_constant(LLVMValueRef function, unsigned place) {
    return LLVMGetStringAttributeAtIndex(function, place + 1, GRID_CONSTANT,
                                         sizeof GRID_CONSTANT - 1);
}

char *string_attribute(LLVMValueRef function, const char *name) {
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(function, FUNCTION_INDEX, name, (unsigned)strlen(name));
    unsigned length = 0;
    const char *value = attribute ? LLVMGetStringAttributeValue(attribute, &length) : NULL;
    return attribute ? g_strndup(length ? value : "", length) : NULL;
}
