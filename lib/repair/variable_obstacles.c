#include "repair/variable_obstacles.h"

#include "ir/values.h"
#include "support/demangle.h"
#include "support/words.h"

#define AT_RUN_TIME " Set it from a kernel instead."

// A constant whose operands are being visited.
typedef struct {
    LLVMValueRef constant;
    int next;
} Visit;

static const char *part_obstacle(LLVMValueRef part) {
    if (LLVMIsABlockAddress(part))
        return "starts with a label's address, which NVPTX cannot take. Use a switch.";
    if (LLVMIsAGlobalVariable(part) && is_shared_memory(part))
        return "starts with an address in shared memory, which each block has anew." AT_RUN_TIME;
    if (LLVMIsAConstantExpr(part) &&
        (LLVMGetConstOpcode(part) == LLVMSub || LLVMGetConstOpcode(part) == LLVMXor))
        return "starts with a value computed from addresses, which PTX cannot say." AT_RUN_TIME;
    if (LLVMIsAConstantExpr(part) && get_integer_width(part) && get_integer_width(part) != 64)
        return "starts with an address in an integer of other than 64 bits." AT_RUN_TIME;
    return NULL;
}

// A variable's only operand is its initial value. Does not recurse, since a list can be long.
// `is_open` maps each constant that was met to whether it is still being visited.
static const char *initial_value_obstacle(LLVMValueRef variable, GHashTable *is_open) {
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(Visit));
    for (g_array_append_vals(path, &(Visit){variable}, 1); path->len > 0;) {
        Visit *visit = &g_array_index(path, Visit, path->len - 1);
        const bool has_more =
            !LLVMIsAFunction(visit->constant) && visit->next < LLVMGetNumOperands(visit->constant);
        g_hash_table_insert(is_open, visit->constant, GINT_TO_POINTER(has_more));
        if (!has_more) {
            g_array_set_size(path, path->len - 1);
            continue;
        }
        LLVMValueRef part = LLVMGetOperand(visit->constant, (unsigned)visit->next++);
        if (part_obstacle(part))
            return part_obstacle(part);
        if (g_hash_table_lookup(is_open, part))
            return "starts with addresses that lead in a circle, which PTX cannot say." AT_RUN_TIME;
        if (!g_hash_table_contains(is_open, part))
            g_array_append_vals(path, &(Visit){part}, 1);
    }
    return NULL;
}

// PTX calls the first parameter of f `f_param_0`.
static bool is_named_like_parameter(LLVMValueRef variable) {
    const char *name = value_name(variable);
    const char *tail = g_strrstr(name, "_param_");
    LLVMValueRef function = tail ? LLVMGetNamedFunctionWithLength(LLVMGetGlobalParent(variable),
                                                                  name, (size_t)(tail - name))
                                 : NULL;
    return function &&
           (unsigned long)whole_number(tail + strlen("_param_")) < LLVMCountParams(function);
}

static const char *obstacle_in(LLVMValueRef variable, GHashTable *is_open) {
    const unsigned space = address_space(variable);
    LLVMValueRef value = LLVMGetInitializer(variable);
    if (LLVMIsThreadLocal(variable) || space == SPACE_LOCAL)
        return "is one for each thread, which PTX lacks. Make it an alloca of the kernel.";
    if (space != SPACE_GENERIC && space != SPACE_GLOBAL && space != SPACE_SHARED &&
        space != SPACE_CONSTANT)
        return "is in an address space that holds no variables. " SPACES_ADVICE;
    if (space == SPACE_SHARED && value && !LLVMIsUndef(value) && !LLVMIsNull(value))
        return "has an initial value, which shared memory cannot have. Store it at the kernel's "
               "start instead.";
    if (LLVMGetAlignment(variable) > 1U << 20)
        return "is aligned to over 1 MiB, all of which the cubin would hold. Align it less.";
    if (is_named_like_parameter(variable))
        return "has the name that PTX gives to a function's parameter. Rename it.";
    return initial_value_obstacle(variable, is_open);
}

// Each entry of the list is {priority, function, data}.
static char *unrun_function(LLVMModuleRef module, const char *list_name) {
    LLVMValueRef list = LLVMGetNamedGlobal(module, list_name);
    LLVMValueRef entries = list ? LLVMGetInitializer(list) : NULL;
    for (int i = 0; entries && i < LLVMGetNumOperands(entries); i++) {
        LLVMValueRef function = LLVMGetAggregateElement(LLVMGetOperand(entries, (unsigned)i), 1);
        if (!LLVMIsNull(function))
            return g_strdup_printf("%s is in %s, which nothing runs on a GPU. Give its variables "
                                   "constant initial values, or call it from a kernel of its own.",
                                   demangle(value_name(function)), list_name);
    }
    return NULL;
}

char *find_variable_obstacle(LLVMModuleRef module) {
    g_autoptr(GHashTable) is_open = g_hash_table_new(NULL, NULL);
    FOR_EACH_VARIABLE(variable, module) {
        const char *complaint =
            starts_with(value_name(variable), "llvm.") ? NULL : obstacle_in(variable, is_open);
        if (complaint)
            return g_strdup_printf("the variable %s %s", demangle(value_name(variable)), complaint);
    }
    char *found = unrun_function(module, "llvm.global_ctors");
    return found ? found : unrun_function(module, "llvm.global_dtors");
}
