#include "inspect/call_graph.h"

typedef struct {
    GHashTable *functions; // by get_function_key
    GHashTable *visited;   // the set of those whose stack is final, or is being computed
} CallGraph;

// `dump` is nullptr for the definition that other files call.
static char *get_function_key(const char *symbol, const Arch *arch, const Dump *dump) {
    return g_strdup_printf("%s %s %p", symbol, arch->name, (const void *)dump);
}

static Kernel *find_callee(const CallGraph *graph, const Kernel *caller, guint index) {
    const char *symbol = word_at(caller->callees, index);
    g_autofree char *local_key = get_function_key(symbol, &caller->dump->arch, caller->dump);
    g_autofree char *global_key = get_function_key(symbol, &caller->dump->arch, nullptr);
    Kernel *local = g_hash_table_lookup(graph->functions, local_key);
    return local ? local : g_hash_table_lookup(graph->functions, global_key);
}

static guint count_callees(const Kernel *caller) {
    return caller->callees ? caller->callees->len : 0;
}

static gint64 compute_stack_bytes(const CallGraph *graph, Kernel *caller) {
    if (!g_hash_table_add(graph->visited, caller))
        return caller->figures[STACK_BYTES];
    gint64 deepest = 0;
    for (guint i = 0; i < count_callees(caller); i++) {
        Kernel *callee = find_callee(graph, caller, i);
        const gint64 bytes = callee && callee != caller ? compute_stack_bytes(graph, callee) : 0;
        deepest = MAX(deepest, bytes);
    }
    caller->callee_stack_bytes = deepest;
    return caller->figures[STACK_BYTES] += deepest;
}

static void mark_reachable(const CallGraph *graph, const Kernel *caller, Kernel *kernel) {
    for (guint i = 0; i < count_callees(caller); i++) {
        Kernel *callee = find_callee(graph, caller, i);
        GPtrArray *callers = callee ? callee->callers : nullptr;
        if (!callers || (callers->len > 0 && callers->pdata[callers->len - 1] == kernel))
            continue;
        g_ptr_array_add(callers, kernel);
        mark_reachable(graph, callee, kernel);
    }
}

void resolve_calls(const GPtrArray *kernels) {
    g_autoptr(GHashTable) functions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GHashTable) visited = g_hash_table_new(nullptr, nullptr);
    const CallGraph graph = {functions, visited};
    for (guint i = 0; i < kernels->len; i++) {
        Kernel *function = kernels->pdata[i];
        if (!function->is_function)
            continue;
        const Dump *dump = function->dump;
        function->callers = g_ptr_array_new();
        g_hash_table_insert(functions, get_function_key(function->symbol, &dump->arch, dump),
                            function);
        g_hash_table_insert(functions, get_function_key(function->symbol, &dump->arch, nullptr),
                            function);
    }
    for (guint i = 0; i < kernels->len; i++) {
        Kernel *kernel = kernels->pdata[i];
        compute_stack_bytes(&graph, kernel);
        if (!kernel->is_function)
            mark_reachable(&graph, kernel, kernel);
    }
}
