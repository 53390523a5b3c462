#include "codegen/tuned_code.h"

#include "codegen/stages.h"
#include "recipes/marks.h"
#include "recipes/ptx_graft.h"
#include "splice/splice.h"
#include "support/file.h"

// Opens the body of a kernel whose recipe, which follows, has options for ptxas.
static const char recipe_comment[] = "{\n\t// gpu-stages recipe: ";

static char *nvvm_cutting(GBytes *bitcode, const char *symbol, const Assembly *job) {
    Options options = *job->options;
    options.backend = "nvvm";
    g_autoptr(GBytes) ptx = ptx_stage(bitcode, job->path, &options, job->arch);
    g_autofree char *text = g_strndup(bytes_text(ptx), g_bytes_get_size(ptx));
    return ptx_cutting(text, symbol);
}

// The other compiler has not seen the attribute that gives our own code this directive.
static void limit_registers(GString *ptx, const char *symbol, unsigned count) {
    g_autoptr(GArray) items = ptx_items(ptx->str);
    const PtxItem *kernel = find_ptx_item(items, symbol);
    g_autofree char *directive = g_strdup_printf(".maxnreg %u\n", count);
    if (!g_strstr_len(kernel->start, kernel->body - kernel->start, ".maxnreg"))
        g_string_insert(ptx, kernel->body - ptx->str, directive);
}

static const char *take_other_code(GString *ptx, LLVMValueRef kernel, GBytes *bitcode,
                                   const Assembly *job) {
    const Recipe recipe = recipe_of(kernel);
    const char *symbol = value_name(kernel);
    if (!recipe.has[KNOB_FRONTEND] && !recipe.has[KNOB_BACKEND])
        return NULL;
    g_autofree char *cutting = recipe.has[KNOB_FRONTEND] ? string_attribute(kernel, MARK_PTX)
                                                         : nvvm_cutting(bitcode, symbol, job);
    const char *obstacle = ptx_graft(ptx, cutting, symbol);
    if (!obstacle && recipe.has[KNOB_REGISTERS])
        limit_registers(ptx, symbol, recipe.value[KNOB_REGISTERS]);
    return obstacle;
}

// Its recipe, or NULL if no part of that is for ptxas.
static char *ptxas_recipe(LLVMValueRef kernel) {
    const Recipe recipe = recipe_of(kernel);
    g_autoptr(GPtrArray) flags = recipe_ptxas_flags(&recipe);
    return flags->len ? recipe_text(&recipe) : NULL;
}

// `recipes` leads from a symbol to its recipe, and keeps those that find no kernel.
static GString *with_recipe_comments(const char *ptx, GHashTable *recipes) {
    g_autoptr(GArray) items = ptx_items(ptx);
    GString *text = g_string_new(NULL);
    for (guint i = 0; items && i < items->len; i++) {
        const PtxItem *item = &g_array_index(items, PtxItem, i);
        void *recipe = NULL;
        if (item->kind != PTX_KERNEL ||
            !g_hash_table_steal_extended(recipes, item->name, NULL, &recipe))
            continue;
        g_string_append_len(text, ptx, item->body - ptx);
        g_string_append(g_string_append(text, recipe_comment), recipe);
        ptx = item->body + 1;
    }
    return g_string_append(text, ptx);
}

GBytes *apply_ptx_recipes(GBytes *ptx, LLVMModuleRef module, GBytes *bitcode, const Assembly *job) {
    g_autoptr(GString) text = NULL;
    g_autoptr(GHashTable) for_ptxas = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_FUNCTION(kernel, module) {
        if (!string_attribute(kernel, MARK_RECIPE))
            continue;
        text = text ? text : g_string_new_len(bytes_text(ptx), (gssize)g_bytes_get_size(ptx));
        const char *obstacle = take_other_code(text, kernel, bitcode, job);
        if (obstacle)
            warn_of_unusable_recipe(value_name(kernel), obstacle);
        else if (ptxas_recipe(kernel))
            g_hash_table_insert(for_ptxas, (char *)value_name(kernel), ptxas_recipe(kernel));
    }
    if (!text)
        return ptx;
    GString *commented = with_recipe_comments(text->str, for_ptxas);
    FOR_EACH_FUNCTION(kernel, module) {
        if (g_hash_table_contains(for_ptxas, value_name(kernel)))
            warn_of_unusable_recipe(value_name(kernel), "its PTX cannot be told from the rest");
    }
    return g_string_free_to_bytes(commented);
}

// The kernels of a file that have the same options for ptxas.
typedef struct {
    Words *flags;
    Words *kernels;
} Group;

static void add_to_group(GArray *groups, const PtxItem *kernel, const char *path) {
    const char *start = kernel->body + strlen(recipe_comment);
    g_autofree char *text = g_strndup(start, strcspn(start, "\n"));
    const Recipe recipe = recipe_parse(text, path);
    Words *flags = recipe_ptxas_flags(&recipe);
    guint i = 0;
    while (i < groups->len &&
           !g_strv_equal((const char **)flags->pdata,
                         (const char **)g_array_index(groups, Group, i).flags->pdata))
        i++;
    if (i == groups->len)
        g_array_append_vals(groups, &(Group){flags, words_new()}, 1);
    words_add(g_array_index(groups, Group, i).kernels, kernel->name);
}

typedef struct {
    const Assembly *job;
    GBytes *ptx;
    GBytes *cubin; // with the groups so far
    Store *store;
    guint kernel_count;
} Reassembly;

// ptxas takes options for a whole file only, so kernels among others have to be spliced in.
static bool reassemble(Reassembly *whole, const Group *group) {
    Options options = *whole->job->options;
    options.ptxas_flags = words_copy(options.ptxas_flags);
    words_extend(options.ptxas_flags, group->flags);
    const Assembly tuned = {&options, whole->job->arch, whole->job->ptxas, whole->job->path};
    GBytes *cubin = NULL;
    if (options.relocatable || whole->kernel_count > 1)
        cubin = splice_kernels(&tuned, whole->ptx, whole->cubin, group->kernels, whole->store);
    else if (assemble(&tuned, whole->ptx, &cubin).failure)
        return false;
    whole->cubin = cubin ? cubin : whole->cubin;
    return cubin;
}

// One kernel's obstacle must not cost the others their recipes.
static void reassemble_singly(Reassembly *whole, const Group *group) {
    for (guint i = 0; i < group->kernels->len; i++) {
        const Group single = {group->flags, words_new()};
        words_add(single.kernels, word_at(group->kernels, i));
        if (!reassemble(whole, &single))
            warn_of_unusable_recipe(word_at(group->kernels, i),
                                    "options for ptxas would reach other code too");
    }
}

GBytes *apply_ptxas_recipes(GBytes *cubin, GBytes *ptx, const Assembly *job, Store *store) {
    g_autoptr(GArray) items =
        strstr(bytes_text(ptx), recipe_comment) ? ptx_items(bytes_text(ptx)) : NULL;
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(Group));
    Reassembly whole = {job, ptx, cubin, store};
    for (guint i = 0; items && i < items->len; i++) {
        const PtxItem *item = &g_array_index(items, PtxItem, i);
        whole.kernel_count += item->kind == PTX_KERNEL;
        if (item->kind == PTX_KERNEL && starts_with(item->body, recipe_comment))
            add_to_group(groups, item, job->path);
    }
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        if (group->kernels->len == 1 || !reassemble(&whole, group))
            reassemble_singly(&whole, group);
    }
    return whole.cubin;
}
