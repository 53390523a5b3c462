// Kernel attributes that clang lacks, such as __cluster_dims__, arrive as annotations.
//
// Each entry of llvm.global.annotations is {function or variable, name, file, line, arguments}; the
// name and the file are string variables, and the arguments are a structure variable or null.
#include "dialect/passes.h"

enum { MARKED = 0, NAME = 1, FILE_NAME = 2, LINE_NUMBER = 3, ARGUMENTS = 4 };

static LLVMValueRef without_casts(LLVMValueRef value) {
    return LLVMIsAConstantExpr(value) ? without_casts(LLVMGetOperand(value, 0)) : value;
}

// The value of the variable that a field points to, or NULL.
static LLVMValueRef pointee(LLVMValueRef entry, unsigned field) {
    LLVMValueRef variable = LLVMIsAGlobalVariable(without_casts(LLVMGetOperand(entry, field)));
    return variable ? LLVMGetInitializer(variable) : NULL;
}

// Such as "2,1,1". A cluster has all three sizes, which are zero when the launch is to give them.
static char *attribute_value(const char *name, LLVMValueRef arguments) {
    unsigned given = arguments ? LLVMCountStructElementTypes(LLVMTypeOf(arguments)) : 0;
    unsigned count = g_str_equal(name, "nvvm.cluster_dim") ? MAX(given, 3) : given;
    GString *value = g_string_new(NULL);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef number =
            i < given ? LLVMIsAConstantInt(LLVMGetAggregateElement(arguments, i)) : NULL;
        g_string_append_printf(value, "%s%llu", i ? "," : "",
                               number ? LLVMConstIntGetZExtValue(number) : given > 0);
    }
    return g_string_free(value, false);
}

// `files` memoizes the lines of each path. Returns "" if the line cannot be read.
static const char *get_source_line(LLVMValueRef entry, GHashTable *files) {
    size_t length = 0;
    LLVMValueRef path = LLVMIsAConstantDataArray(pointee(entry, FILE_NAME));
    if (!path)
        return "";
    if (!g_hash_table_contains(files, path)) {
        g_autofree char *text = nullptr;
        if (g_file_test(LLVMGetAsString(path, &length), G_FILE_TEST_IS_REGULAR))
            g_file_get_contents(LLVMGetAsString(path, &length), &text, nullptr, nullptr);
        g_hash_table_insert(files, path, g_strsplit(text ? text : "", "\n", -1));
    }
    char **lines = g_hash_table_lookup(files, path);
    const unsigned long long number = LLVMConstIntGetZExtValue(LLVMGetOperand(entry, LINE_NUMBER));
    return number > 0 && number <= g_strv_length(lines) ? lines[number - 1] : "";
}

// The IR is the same with and without `const`, which allows folding a table's elements. A false
// negative only costs that folding.
static bool is_declared_const(LLVMValueRef entry, GHashTable *files) {
    return g_regex_match_simple("^[\\w\\s]*\\bconst(expr)?\\b[\\w\\s:]*([=[{][^;]*;?)?\\s*(//.*)?$",
                                get_source_line(entry, files), G_REGEX_RAW, 0);
}

static void lower_mark(LLVMValueRef entry, GHashTable *constants, GHashTable *files) {
    LLVMValueRef marked = without_casts(LLVMGetOperand(entry, MARKED));
    LLVMValueRef function = LLVMIsAFunction(marked);
    LLVMValueRef text = pointee(entry, NAME);
    size_t length = 0;
    const char *name = LLVMIsAConstantDataArray(text) ? LLVMGetAsString(text, &length) : "";
    if (g_str_equal(name, "gpu_stages.constant"))
        g_hash_table_insert(constants, marked, GINT_TO_POINTER(is_declared_const(entry, files)));
    if (function && g_str_equal(name, "gpu_stages.kernel"))
        LLVMSetFunctionCallConv(function, LLVMPTXKernelCallConv);
    if (function && g_str_equal(name, ABSENT_MARK))
        make_absent(function);
    if (!function || !g_str_has_prefix(name, "nvvm."))
        return;
    g_autofree char *value = attribute_value(name, pointee(entry, ARGUMENTS));
    LLVMAddTargetDependentFunctionAttr(function, name, value);
}

// They hold file names and line numbers, which would make a comment change the bitcode.
static void delete_unused_annotation_data(LLVMModuleRef module) {
    FOR_EACH_VARIABLE(variable, module) {
        if (g_strcmp0(LLVMGetSection(variable), "llvm.metadata") != 0 ||
            LLVMGetLinkage(variable) != LLVMPrivateLinkage)
            continue;
        g_autoptr(GPtrArray) users = instructions_using(variable);
        if (users->len == 0)
            delete_variable(variable);
    }
}

// clang lists the kernels of other files that host code uses, after it has made the annotations.
static void mark_listed_kernels(LLVMModuleRef module) {
    LLVMValueRef list = LLVMGetNamedGlobal(module, "__clang_gpu_used_external");
    for (int i = 0; list && i < LLVMGetNumOperands(LLVMGetInitializer(list)); i++) {
        LLVMValueRef kernel =
            LLVMIsAFunction(LLVMGetOperand(LLVMGetInitializer(list), (unsigned)i));
        if (kernel)
            LLVMSetFunctionCallConv(kernel, LLVMPTXKernelCallConv);
    }
}

GHashTable *lower_marks(LLVMModuleRef module) {
    GHashTable *constants = g_hash_table_new(NULL, NULL);
    mark_listed_kernels(module);
    renumber_kernel_lambdas(module);
    LLVMValueRef annotations = LLVMGetNamedGlobal(module, "llvm.global.annotations");
    if (!annotations)
        return constants;
    LLVMValueRef entries = LLVMGetInitializer(annotations);
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_strfreev);
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(entries); i++)
        lower_mark(LLVMGetOperand(entries, i), constants, files);
    LLVMDeleteGlobal(annotations);
    delete_unused_annotation_data(module);
    return constants;
}
