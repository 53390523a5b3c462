// clang turns OpenMP directives into calls of LLVM's library, but nvcc's projects link with GCC's.
// dialect/openmp.h defines the common calls over GCC's, each under its name with a prefix. Whatever
// those adapters cannot do exactly as GCC does is rejected.
#include "dialect/passes.h"
#include "ir/values.h"
#include "support/fail.h"

#define ADAPTER "__gpu_stages"

// The arguments of __kmpc_fork_call before the region's variables, and how many of those fit.
static constexpr unsigned FORK_ARGUMENT_COUNT = 3;
static constexpr unsigned MAX_SHARED_VARIABLES = 64;

[[noreturn]] static void reject_directive(const char *source, const char *reason) {
    fail("%s: an OpenMP directive here is beyond the stages (it needs %s). "
         "GPU_FRONTEND nvcc builds this file with nvcc.",
         source, reason);
}

// The adapters implement static, dynamic, guided and runtime, but not auto or the simd modifier.
static bool has_supported_schedule(LLVMValueRef call) {
    constexpr unsigned SCHEDULE_OPERAND = 2;
    constexpr unsigned KIND_MASK = 0xff;
    constexpr unsigned STATIC_CHUNKED = 33;
    constexpr unsigned RUNTIME = 37;
    LLVMValueRef schedule = LLVMIsAConstantInt(LLVMGetOperand(call, SCHEDULE_OPERAND));
    const unsigned long long kind = schedule ? LLVMConstIntGetZExtValue(schedule) & KIND_MASK : 0;
    return kind >= STATIC_CHUNKED && kind <= RUNTIME;
}

static void check_calls(LLVMValueRef function, const char *source) {
    FOR_EACH_USER(call, function) {
        if (LLVMGetNumArgOperands(call) > FORK_ARGUMENT_COUNT + MAX_SHARED_VARIABLES)
            reject_directive(source, "more than 64 shared variables");
        if (strstr(value_name(function), "_init_") && !has_supported_schedule(call))
            reject_directive(source, "a schedule other than static, dynamic, guided or runtime");
    }
}

static void call_adapter(LLVMModuleRef module, LLVMValueRef function, const char *source) {
    g_autofree char *name = g_strconcat(ADAPTER, value_name(function), nullptr);
    if (!LLVMGetNamedFunction(module, name))
        reject_directive(source, value_name(function));
    check_calls(function, source);
    merge_into_name(function, name);
}

// clang names the lock of critical(NAME) ".gomp_critical_user_NAME.var", and GCC omits the suffix.
// Returns GCC's variable, or nullptr for the unnamed section, whose lock is inside libgomp.
static LLVMValueRef get_gnu_lock(LLVMModuleRef module, LLVMValueRef clang_lock) {
    const char *clang_name = value_name(clang_lock);
    g_autofree char *name = g_strndup(clang_name, strlen(clang_name) - strlen(".var"));
    if (g_str_equal(name, ".gomp_critical_user_"))
        return nullptr;
    LLVMValueRef lock = LLVMGetNamedGlobal(module, name);
    if (lock)
        return lock;
    lock = LLVMAddGlobal(module, LLVMTypeOf(clang_lock), name);
    LLVMSetInitializer(lock, LLVMConstNull(LLVMTypeOf(clang_lock)));
    LLVMSetLinkage(lock, LLVMCommonLinkage);
    return lock;
}

// `action` is "start" or "end".
static void lower_critical_calls(LLVMModuleRef module, const char *clang_name, const char *action) {
    LLVMValueRef function = LLVMGetNamedFunction(module, clang_name);
    if (!function)
        return;
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    FOR_EACH_USER(call, function) {
        LLVMValueRef lock = get_gnu_lock(module, LLVMGetOperand(call, 2));
        g_autofree char *name = g_strdup_printf("GOMP_critical_%s%s", lock ? "name_" : "", action);
        LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0);
        const unsigned count = lock ? 1 : 0;
        LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context), &pointer, count, false);
        LLVMPositionBuilderBefore(builder, call);
        LLVMBuildCall2(builder, type, declared_function(module, name, type), &lock, count, "");
        LLVMInstructionEraseFromParent(call);
    }
    LLVMDisposeBuilder(builder);
    LLVMDeleteFunction(function);
}

// For an atomic directive on a wide type, clang calls libatomic's generic functions, whereas GCC
// takes a lock in libgomp.
static void reject_wide_atomics(LLVMModuleRef module, const char *source) {
    static const char *const functions[] = {"__atomic_load", "__atomic_store", "__atomic_exchange",
                                            "__atomic_compare_exchange"};
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        LLVMValueRef function = LLVMGetNamedFunction(module, functions[i]);
        if (function && LLVMGetFirstUse(function))
            reject_directive(source, functions[i]);
    }
}

void call_gnu_openmp(LLVMModuleRef module, const char *source) {
    lower_critical_calls(module, "__kmpc_critical", "start");
    lower_critical_calls(module, "__kmpc_end_critical", "end");
    reject_wide_atomics(module, source);
    FOR_EACH_FUNCTION(function, module) {
        if (g_str_has_prefix(value_name(function), "__kmpc_"))
            call_adapter(module, function, source);
    }
    FOR_EACH_FUNCTION(function, module) {
        if (!g_str_has_prefix(value_name(function), ADAPTER "__kmpc_"))
            continue;
        LLVMSetLinkage(function, LLVMInternalLinkage);
        if (!LLVMGetFirstUse(function))
            LLVMDeleteFunction(function);
    }
}
