// A kernel's name holds the index of each lambda among the lambdas of the enclosing function. One
// that only the host or only the device sees shifts these indices, and the host would then launch
// another kernel or none. Both sides have the same kernels in the same order, so the kernels whose
// names differ only in these indices are numbered consecutively.
//
//   before: k<run()::{lambda()#2}>, k<run()::{lambda()#4}>
//   after:  k<run()::{lambda()#1}>, k<run()::{lambda()#2}>
//
// The device renames the kernels, and the host the strings by which it registers them.
#include "dialect/passes.h"
#include "ir/values.h"

#include <llvm-c/Comdat.h>

typedef struct {
    LLVMValueRef owner;       // a kernel, or its call of __cudaRegisterFunction
    GString *stem;            // the name without the indices
    GString *indices;         // zero-padded, so that they sort as text
    size_t last_index_offset; // in `stem`
} LambdaKernel;

// A closure type is mangled as "Ul" <parameters> "E" [<index - 2>] "_". A false match in an
// identifier is harmless: both sides make it, and the new names are still distinct.
static void add_kernel(GArray *kernels, LLVMValueRef owner, const char *name) {
    if (!g_str_has_prefix(name, "_Z") || !strstr(name, "Ul"))
        return;
    LambdaKernel kernel = {owner, g_string_new(nullptr), g_string_new(nullptr)};
    unsigned open_count = 0;
    for (const char *cursor = name; *cursor; cursor++) {
        g_string_append_c(kernel.stem, *cursor);
        open_count += cursor[0] == 'U' && cursor[1] == 'l';
        const size_t digit_count = strspn(cursor + 1, G_CSET_DIGITS);
        if (!open_count || *cursor != 'E' || cursor[1 + digit_count] != '_')
            continue;
        open_count--;
        g_string_append_printf(kernel.indices, "%010lu",
                               digit_count ? strtoul(cursor + 1, nullptr, 10) + 1 : 0);
        kernel.last_index_offset = kernel.stem->len;
        cursor += digit_count;
    }
    g_array_append_val(kernels, kernel);
}

constexpr unsigned DEVICE_NAME_OPERAND = 3; // of __cudaRegisterFunction

static void find_kernels(GArray *kernels, LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module)
        if (is_kernel(function) && !LLVMIsDeclaration(function))
            add_kernel(kernels, function, value_name(function));
    LLVMValueRef registration = LLVMGetNamedFunction(module, "__cudaRegisterFunction");
    if (!registration)
        return;
    FOR_EACH_USER(call, registration) {
        LLVMValueRef string = called_function(call) == registration
                                  ? LLVMIsAGlobalVariable(LLVMGetOperand(call, DEVICE_NAME_OPERAND))
                                  : nullptr;
        size_t length = 0;
        if (string && LLVMIsAConstantDataArray(LLVMGetInitializer(string)))
            add_kernel(kernels, call, LLVMGetAsString(LLVMGetInitializer(string), &length));
    }
}

static int compare_kernels(const void *first, const void *second) {
    const LambdaKernel *left = first, *right = second;
    const int order = strcmp(left->stem->str, right->stem->str);
    return order ? order : strcmp(left->indices->str, right->indices->str);
}

static void rename_kernel(const LambdaKernel *kernel, unsigned rank) {
    g_autoptr(GString) name = g_string_new(kernel->stem->str);
    g_autofree char *index = rank ? g_strdup_printf("%u", rank - 1) : g_strdup("");
    g_string_insert(name, (gssize)kernel->last_index_offset, index);
    if (LLVMIsAFunction(kernel->owner)) {
        set_value_name(kernel->owner, name->str);
        if (LLVMGetComdat(kernel->owner))
            LLVMSetComdat(kernel->owner,
                          LLVMGetOrInsertComdat(LLVMGetGlobalParent(kernel->owner), name->str));
        return;
    }
    replace_variable(
        LLVMGetOperand(kernel->owner, DEVICE_NAME_OPERAND),
        LLVMConstStringInContext2(LLVMGetValueContext(kernel->owner), name->str, name->len, false),
        SPACE_GENERIC);
}

void renumber_kernel_lambdas(LLVMModuleRef module) {
    g_autoptr(GArray) array = g_array_new(false, false, sizeof(LambdaKernel));
    find_kernels(array, module);
    g_array_sort(array, compare_kernels);
    const LambdaKernel *kernels = (const LambdaKernel *)array->data;
    // A new name may be the old name of another kernel.
    for (guint i = 0; i < array->len; i++)
        if (LLVMIsAFunction(kernels[i].owner))
            set_value_name(kernels[i].owner, "");
    for (guint i = 0, rank = 0; i < array->len; i++) {
        rank = i > 0 && g_string_equal(kernels[i].stem, kernels[i - 1].stem) ? rank + 1 : 0;
        rename_kernel(&kernels[i], rank);
    }
    for (guint i = 0; i < array->len; i++) {
        g_string_free(kernels[i].stem, true);
        g_string_free(kernels[i].indices, true);
    }
}
